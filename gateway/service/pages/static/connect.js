// The buttons that copy the addresses to connect to.

import { byId } from "./dom.js";

// The clipboard is offered only to https and localhost pages. Elsewhere the address is left selected.
async function copy(button) {
  const address = byId(button.dataset.copy);
  getSelection().selectAllChildren(address);
  try {
    await navigator.clipboard.writeText(address.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

for (const button of document.querySelectorAll("[data-copy]")) button.addEventListener("click", () => copy(button));

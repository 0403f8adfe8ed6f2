// The downloads and "Copy with sources". They are fetched, so that an expired link is told of and not saved as a file.

import { element } from "./dom.js";

const TYPES = ["text/plain", "text/html"];
const CAUSES = { 410: "This answer's link has expired.", 503: "The gateway cannot give this just now. Try again." };
const NOT_STORED = "This gateway does not store answers, so it cannot give this.";

class Refusal extends Error {}

async function fetched(address) {
  const response = await fetch(address).catch(() => {
    throw new Refusal("The gateway could not be reached.");
  });
  if (response.headers.has("Content-Disposition")) return response;
  throw new Refusal(response.ok ? NOT_STORED : (CAUSES[response.status] ?? "This could not be made."));
}

async function download(link) {
  const response = await fetched(link.href);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("UTF-8''")[1]);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Downloaded ${name}`;
}

async function copy(beside) {
  const forms = fetched(new URL("with-sources.json", beside.href)).then((response) => response.json());
  if (navigator.clipboard?.write) {
    // Safari allows this only within the click, so it is given the promise of the text.
    const blobs = TYPES.map((type) => [type, forms.then((texts) => new Blob([texts[type]], { type }))]);
    for (const [, blob] of blobs) blob.catch(() => {});
    const written = navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]).then(() => true, () => false);
    await forms;
    if (await written) return "Copied";
  }
  return copyByCommand(await forms) ? "Copied" : "The browser did not allow copying. Press it again.";
}

// For pages that are served over plain http, which have no `navigator.clipboard`.
function copyByCommand(texts) {
  function fill(event) {
    event.preventDefault();
    for (const type of TYPES) event.clipboardData.setData(type, texts[type]);
  }
  document.addEventListener("copy", fill);
  const done = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return done;
}

document.addEventListener("click", async (event) => {
  const control = event.target.closest(".exports :is(a, button)");
  if (!control) return;
  event.preventDefault();
  const bar = control.closest(".exports");
  const status = bar.querySelector("[role=status]");
  if (control.ariaBusy) return;
  [control.ariaBusy, status.textContent] = ["true", "Preparing…"];
  const action = control.href ? download(control) : copy(bar.querySelector("a"));
  status.textContent = await action.catch((error) => (error instanceof Refusal ? error.message : "This did not arrive whole. Try again."));
  control.ariaBusy = null;
});

// The evidence beside the answer. It is the claim's evidence page or, while there is none, what the stream has said.
// On a narrow screen it is a sheet over the page, with a history entry of its own, so that Back closes it.

import { byId, element } from "./dom.js";
import { reveal } from "./reveal.js";

const panel = byId("panel");
const narrow = matchMedia("(max-width: 56rem)");
let shown = null;

export function open(turn, index) {
  shown?.turn.select(null);
  shown = { turn, index };
  turn.select(index);
  if (narrow.matches && !history.state?.sheet) history.pushState({ ...history.state, sheet: true }, "");
  byId("panel-title").textContent = `Claim ${index + 1}`;
  byId("panel-link").href = `${turn.state.record}/${index + 1}`;
  byId("panel-body").replaceChildren();
  arrange();
  panel.focus({ preventScroll: true });
  refresh(turn);
}

export function close() {
  if (history.state?.sheet) history.back();
  hide();
}

export async function refresh(turn) {
  if (shown?.turn !== turn) return;
  const asked = (shown = { ...shown });
  const proof = turn.state.saved ? await stored(byId("panel-link").href).catch(() => null) : null;
  const drawn = proof ?? (await outline(turn, asked.index));
  if (shown !== asked) return;
  byId("panel-link").hidden = !proof;
  byId("panel-body").replaceChildren(drawn);
  panel.scrollTop = 0;
  reveal(drawn);
}

function hide() {
  if (!shown) return;
  const { turn, index } = shown;
  shown = null;
  turn.select(null);
  byId("panel-body").replaceChildren();
  arrange();
  turn.link(index)?.focus({ preventScroll: true });
}

function arrange() {
  const sheet = Boolean(shown) && narrow.matches;
  panel.classList.toggle("open", Boolean(shown));
  panel.querySelector(".panel-head").hidden = !shown;
  byId("legend").hidden = Boolean(shown);
  byId("veil").hidden = !sheet;
  for (const behind of document.querySelectorAll(".masthead, .work, .connect")) behind.inert = sheet;
}

const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

async function stored(address) {
  const response = await fetch(address);
  const proof = parsed(await response.text()).getElementById("proof");
  for (const attribute of ["href", "src"]) {
    for (const node of proof?.querySelectorAll(`[${attribute}]`) ?? []) {
      node.setAttribute(attribute, new URL(node.getAttribute(attribute), response.url));
    }
  }
  return proof;
}

async function outline(turn, index) {
  const reason = turn.state.running
    ? "The source is shown in place once the answer is complete."
    : "No stored evidence is available, so the source cannot be shown in place.";
  try {
    const proof = parsed(await turn.draw(index)).querySelector(".proof");
    proof.append(element("p", { className: "aside" }, reason));
    return proof;
  } catch (error) {
    return element("p", { className: "alert" }, error.message);
  }
}

function keepFocusInSheet(event) {
  const stops = [...panel.querySelectorAll("a[href], button, [tabindex]")].filter((stop) => stop.offsetParent);
  const [from, to] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
  if (document.activeElement !== from && stops.includes(document.activeElement)) return;
  event.preventDefault();
  to.focus();
}

byId("panel-close").addEventListener("click", close);
byId("veil").addEventListener("click", close);
narrow.addEventListener("change", arrange);
addEventListener("popstate", () => history.state?.sheet || hide());
document.addEventListener("keydown", (event) => {
  if (!shown || byId("key-dialog").open) return;
  if (event.key === "Escape") close();
  if (event.key === "Tab" && narrow.matches) keepFocusInSheet(event);
});
// The page was reloaded with the sheet open.
if (history.state?.sheet) history.back();

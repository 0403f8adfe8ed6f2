// The evidence beside the answer. It is the claim's evidence page or, while there is none, what the stream has said.

import { byId, element } from "./dom.js";
import { renderMarkdown } from "./markdown.js";
import { reveal } from "./reveal.js";
import { badge, VERDICTS } from "./verdicts.js";

const panel = byId("panel");
let shown = null;

export function open(turn, claim, link) {
  shown?.link.removeAttribute("aria-current");
  shown = { turn, claim, link };
  link.ariaCurrent = "true";
  byId("panel-title").textContent = `Claim ${claim.index + 1}`;
  byId("panel-link").href = claim.url;
  byId("panel-body").replaceChildren(outline(claim, ""));
  setOpen(true);
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
  refresh(turn);
}

export function close() {
  if (!shown) return;
  shown.link.removeAttribute("aria-current");
  shown.link.focus({ preventScroll: true });
  shown = null;
  byId("panel-body").replaceChildren();
  setOpen(false);
}

export async function refresh(turn) {
  if (shown?.turn !== turn) return;
  const asked = shown;
  const proof = turn.saved ? await stored(asked.claim.url).catch(() => null) : null;
  if (shown !== asked) return;
  const reason = turn.running
    ? "The source is shown in place once the answer is complete."
    : "No stored evidence is available, so the source cannot be shown in place.";
  byId("panel-link").hidden = !proof;
  byId("panel-body").replaceChildren(proof ?? outline(asked.claim, reason));
  reveal(panel);
}

function setOpen(isOpen) {
  panel.classList.toggle("open", isOpen);
  panel.querySelector(".panel-head").hidden = !isOpen;
  byId("legend").hidden = isOpen;
}

async function stored(address) {
  const response = await fetch(address);
  const proof = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("proof");
  for (const attribute of ["href", "src"]) {
    for (const node of proof?.querySelectorAll(`[${attribute}]`) ?? []) {
      node.setAttribute(attribute, new URL(node.getAttribute(attribute), response.url));
    }
  }
  return proof;
}

function outline(claim, reason) {
  const pair = (term, value) => [element("dt", {}, term), element("dd", {}, value)];
  const versus = ({ stated, instead }) =>
    element(
      "dl",
      { className: "versus" },
      element("div", {}, ...pair("The claim says", claim.withheld ? "Withheld" : stated)),
      element("div", {}, ...(instead ? pair("The source says", instead) : pair("In the sources", "Not found"))),
    );
  const finding = element(
    "section",
    { className: `finding ${claim.verdict}` },
    element("p", { className: "verdict" }, badge(claim.verdict), VERDICTS.get(claim.verdict).meaning),
    element("div", { className: "statement prose" }, ...renderMarkdown(claim.withheld ? "(claim withheld)" : claim.text)),
    ...(claim.faults ?? []).map(versus),
    claim.working && element("dl", { className: "working" }, ...pair("Working", claim.working)),
    claim.note && element("p", { className: "note" }, claim.note),
  );
  const quotes = reason ? claim.evidence.map(quotation) : [];
  return element("article", { className: "proof" }, finding, ...quotes, element("p", { className: "aside" }, reason));
}

function quotation({ source, page, quote, role }) {
  return element(
    "section",
    { className: "card exhibit" },
    element("header", { className: "source-head" }, element("h3", {}, source), page && `page ${page}`),
    element("blockquote", { className: "passage" }, element("mark", { className: role }, quote)),
  );
}

byId("panel-close").addEventListener("click", close);
document.addEventListener("keydown", (event) => event.key === "Escape" && close());

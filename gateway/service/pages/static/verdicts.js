// How a verdict looks. Its words and sign come from the page's legend.

import { element } from "./dom.js";

const entries = [...document.querySelectorAll("#legend [data-verdict]")];

export const VERDICTS = new Map(
  entries.map((entry) => [entry.dataset.verdict, { ...entry.dataset, meaning: entry.querySelector("dd").textContent }]),
);

export function badge(verdict, count) {
  const { sign, word } = VERDICTS.get(verdict);
  return element(
    "span",
    { className: `badge ${verdict}` },
    element("span", { className: "sign", ariaHidden: "true" }, sign),
    count ? `${count} ${word}` : word,
  );
}

export function tag(claim) {
  const { sign, word } = VERDICTS.get(claim.verdict);
  return element(
    "span",
    { className: "tag" },
    element("span", { ariaHidden: "true" }, sign),
    element("span", { className: claim.faults ? "" : "unseen" }, ` ${word}`),
  );
}

// Brings what is cited into view: each table and picture is scrolled to its first mark, and a button steps to the rest.

import { element } from "./dom.js";

const MARGIN = 12;

export function reveal(proof) {
  for (const frame of proof.querySelectorAll(".exhibit .scroll")) {
    const mark = frame.querySelector("mark, rect");
    if (mark) scrollFrame(frame, mark);
  }
  // Where a page is pictured, its boxes are the marks, and the text below it only repeats them.
  const marks = [...proof.querySelectorAll(".exhibit")].flatMap((exhibit) => [
    ...exhibit.querySelectorAll(exhibit.querySelector("rect") ? "rect" : "mark"),
  ]);
  if (marks.length) proof.append(stepper(marks));
}

function scrollFrame(frame, mark) {
  frame.classList.remove("thawed");
  frame.scrollLeft = 0;
  const [view, target] = [frame, mark].map((node) => node.getBoundingClientRect());
  const frozen = mark.closest("tr")?.cells[1];
  let covered = frozen && !frozen.contains(mark) ? frozen.offsetWidth : 0;
  if (covered + target.width + 2 * MARGIN > view.width) {
    frame.classList.add("thawed");
    covered = 0;
  }
  // Headings and headers are above a figure, so most of the room is left there.
  frame.scrollTop += target.top - view.top - Math.max(MARGIN, (view.height - target.height) * 0.65);
  const inner = view.left + frame.clientWidth;
  if (target.right > inner - MARGIN) {
    frame.scrollLeft = Math.min(target.right - inner + MARGIN, target.left - view.left - covered - MARGIN);
  }
}

// Whether nothing is clipped from a mark or lies over it, judged at both of its ends.
function inView(mark) {
  const lines = mark.getClientRects();
  const [first, last] = [lines[0], lines[lines.length - 1]];
  const shows = (x, y) => mark.parentNode.contains(document.elementFromPoint(x, y));
  return Boolean(first) && shows(first.left + 2, first.top + 2) && shows(last.right - 2, last.bottom - 2);
}

function stepper(marks) {
  let at = -1;
  const label = marks.length > 1 ? "Next cited place" : "Show the cited place";
  const button = element("button", { type: "button", className: "stepper", hidden: true }, label);
  const review = () => {
    if (!button.isConnected) return watching.abort();
    button.hidden = button !== document.activeElement && marks.every(inView);
  };
  const watching = new AbortController();
  for (const type of ["scroll", "resize"]) addEventListener(type, review, { capture: true, signal: watching.signal });
  button.addEventListener("blur", review);
  button.addEventListener("click", () => {
    const order = marks.map((_, step) => (at + 1 + step) % marks.length);
    at = order.find((index) => !inView(marks[index])) ?? order[0];
    const frame = marks[at].closest(".scroll");
    marks[at].scrollIntoView({ block: "center" });
    if (frame) scrollFrame(frame, marks[at]);
    if (frame && !inView(marks[at])) frame.scrollIntoView({ block: "center" });
  });
  requestAnimationFrame(review);
  return button;
}

for (const proof of document.querySelectorAll(".proof")) reveal(proof);

// One question and its answer, drawn from the task's events as they arrive.

import { byId, element } from "./dom.js";
import { renderMarkdown } from "./markdown.js";
import { badge, tag, VERDICTS } from "./verdicts.js";

const CLAIMS = "urn:citation-gateway:claims:v1";
const STEP = "https://a2a-extensions.agentstack.beeai.dev/ui/trajectory/v1";
// The door follows a claim with a warning in words, for which this page has its tags.
const WARNING_MARK = /^ ⚠ \([a-z ]+\)/;

// The gateway's public address may not be the one that this page was opened at.
const local = (url) => url.slice(url.lastIndexOf("/evidence/") + 1);

// Redrawing between the press and the release of a button would lose the click, so streaming text waits for it.
let pressed = false;
addEventListener("pointerdown", (event) => (pressed = event.button === 0 && Boolean(event.target.closest(".claim"))));
for (const type of ["click", "contextmenu", "pointercancel"]) addEventListener(type, () => (pressed = false));

export class Turn {
  node = byId("turn").content.firstElementChild.cloneNode(true);
  claims = [];
  saved = false;
  running = true;
  #text = "";
  #frame = 0;
  #links = new Map();
  #onSelect;

  constructor(heading, onSelect) {
    this.#onSelect = onSelect;
    this.#part(".question").textContent = heading;
    this.node.ariaBusy = "true";
  }

  update({ parts = [], metadata = {} }) {
    this.#text += parts.map((part) => part.text ?? "").join("");
    if (metadata[STEP]) this.#addStep(metadata[STEP]);
    const { claims = [], url } = metadata[CLAIMS] ?? {};
    this.claims.push(...claims.map((claim) => ({ ...claim, url: local(claim.url) })));
    if (url) this.#linkRecord(local(url));
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  end(failure) {
    this.running = false;
    this.node.ariaBusy = "false";
    Object.assign(this.#part(".alert"), { hidden: !failure, textContent: failure ?? "" });
    const steps = this.#part(".steps ol").children.length;
    this.#part(".steps summary").textContent = steps === 1 ? "1 step" : `${steps} steps`;
    this.#draw();
  }

  get summary() {
    return this.#counts().map(([verdict, count]) => `${count} ${VERDICTS.get(verdict).word}`).join(", ");
  }

  #part(selector) {
    return this.node.querySelector(selector);
  }

  #addStep({ title, content }) {
    this.#part(".steps").hidden = false;
    this.#part(".steps summary").textContent = title;
    this.#part(".steps ol").append(element("li", {}, [title, content].filter(Boolean).join("\n")));
  }

  #linkRecord(address) {
    this.saved = true;
    this.#part(".record").hidden = false;
    this.#part(".whole").href = address;
    this.#part(".audit").href = `${address}/audit.json`;
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = pressed ? requestAnimationFrame(() => this.#draw()) : 0;
    if (pressed) return;
    const focused = document.activeElement;
    const ranges = this.claims.map((claim) => ({
      start: claim.start_index,
      end: claim.end_index,
      skip: (claim.faults && this.#text.slice(claim.end_index).match(WARNING_MARK)?.[0].length) || 0,
      wrap: (content) => this.#link(claim, content),
    }));
    this.#part(".answer").replaceChildren(...renderMarkdown(this.#text, ranges));
    this.#part(".tally").replaceChildren(...this.#counts().map(([verdict, count]) => badge(verdict, count)));
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  }

  // Each claim keeps its element from frame to frame, so that the focus survives the next words.
  #link(claim, content) {
    if (!this.#links.has(claim)) {
      const className = `claim ${claim.verdict}${claim.faults ? " warns" : ""}`;
      const words = element("span", { className: "words" }, content);
      const link = element("a", { className, href: claim.url }, words, tag(claim));
      link.addEventListener("click", (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        this.#onSelect(this, claim, link);
      });
      this.#links.set(claim, link);
    }
    return this.#links.get(claim);
  }

  #counts() {
    const count = (verdict) => this.claims.filter((claim) => claim.verdict === verdict).length;
    return [...VERDICTS.keys()].map((verdict) => [verdict, count(verdict)]).filter(([, found]) => found);
  }
}

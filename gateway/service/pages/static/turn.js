// One question and its answer. The gateway draws what has arrived of it, as it draws the evidence pages.

import { byId, element } from "./dom.js";

const CLAIMS = "urn:citation-gateway:claims:v1";
const STEP = "https://a2a-extensions.agentstack.beeai.dev/ui/trajectory/v1";
const PAUSE_MS = 80;
const UNCHECKED = "Text after the last marked claim was not checked.";

// The gateway's public address may not be the one that this page was opened at.
const local = (url) => url.match(/evidence\/[\w-]+(?=(\/\d+)?$)/)[0];
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Redrawing between the press and the release of a button would lose the click, so streaming text waits for it.
let pressed = false;
addEventListener("pointerdown", (event) => (pressed = event.button === 0 && Boolean(event.target.closest(".claim"))));
for (const type of ["click", "contextmenu", "pointercancel"]) addEventListener(type, () => (pressed = false));

export const newState = (heading) => ({ heading, text: "", claims: [], steps: [], record: "", html: "", running: true });

export class Turn {
  node = byId("turn").content.firstElementChild.cloneNode(true);
  // Plain data, which the browser can keep. It gains `taskId`, `saved` and `failure`.
  state;
  #client;
  #selected = null;
  #stale = false;
  #drawing = null;
  #shownHtml = "";

  constructor(state, client, onSelect) {
    this.state = state;
    this.#client = client;
    this.#part(".question").textContent = state.heading;
    this.#part(".answer").addEventListener("click", (event) => {
      const link = event.target.closest(".claim");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      onSelect(this, Number(link.dataset.claim));
    });
    this.#showStatus();
    this.#showAnswer();
  }

  // Returns the title of the step that the message tells of, if any.
  update({ parts = [], metadata = {} }) {
    const { state } = this;
    const text = parts.map((part) => part.text ?? "").join("");
    const { claims = [], url } = metadata[CLAIMS] ?? {};
    state.text += text;
    state.claims.push(...claims);
    if (claims.length) state.record = local(claims[0].url);
    if (url) state.saved = true;
    if (metadata[STEP]) state.steps.push(metadata[STEP]);
    if (text || claims.length) this.#redraw();
    if (url || metadata[STEP]) this.#showStatus();
    return metadata[STEP]?.title;
  }

  async end(failure) {
    await this.#drawing;
    Object.assign(this.state, { running: false, failure });
    this.#showStatus();
  }

  get summary() {
    return [...this.node.querySelectorAll(".tally .badge")].map((badge) => badge.lastChild.textContent).join(", ");
  }

  link(index) {
    return this.#part(`.claim[data-claim="${index}"]`);
  }

  select(index) {
    this.link(this.#selected)?.removeAttribute("aria-current");
    this.#selected = index;
    this.link(index)?.setAttribute("aria-current", "true");
  }

  // The whole answer as HTML or, given its index, one claim with its quotations.
  draw(claim) {
    const { text, record } = this.state;
    const claims = this.state.claims.map(({ text, url, evidence, ...rest }, index) =>
      index === claim ? { ...rest, evidence } : rest,
    );
    return this.#client.draw({ text: text.toWellFormed(), claims, record, claim });
  }

  #part(selector) {
    return this.node.querySelector(selector);
  }

  #redraw() {
    this.#stale = true;
    this.#drawing ??= this.#catchUp();
  }

  async #catchUp() {
    while (this.#stale) {
      this.#stale = false;
      const begun = performance.now();
      this.state.html = await this.draw().catch(() => "");
      const took = performance.now() - begun;
      this.#showAnswer();
      if (this.#stale) await pause(Math.max(PAUSE_MS, Math.min(took, 1000)));
    }
    this.#drawing = null;
  }

  #showAnswer() {
    if (pressed) return requestAnimationFrame(() => this.#showAnswer());
    const { html, text } = this.state;
    // Where the gateway cannot draw it, the text as streamed still has its warnings in words.
    if (!html) this.#part(".answer").replaceChildren(...(text ? [element("p", {}, text)] : []));
    if (html === this.#shownHtml) return;
    this.#shownHtml = html;
    const focused = this.node.contains(document.activeElement) && document.activeElement.dataset.claim;
    const drawn = new DOMParser().parseFromString(html, "text/html");
    for (const selector of html ? [".answer", ".tally"] : []) {
      this.#part(selector).replaceChildren(...drawn.querySelector(selector).childNodes);
    }
    this.select(this.#selected);
    if (focused) this.link(focused)?.focus({ preventScroll: true });
  }

  #showStatus() {
    const { running, failure, steps, saved, record, text } = this.state;
    this.node.ariaBusy = String(running);
    const alert = failure && text ? `${failure} ${UNCHECKED}` : failure;
    Object.assign(this.#part(".alert"), { hidden: !alert, textContent: alert ?? "" });

    this.#part(".steps").hidden = !steps.length;
    const count = steps.length === 1 ? "1 step" : `${steps.length} steps`;
    this.#part(".steps summary").textContent = running ? steps.at(-1)?.title : count;
    const item = ({ title, content }) => element("li", {}, [title, content].filter(Boolean).join("\n"));
    this.#part(".steps ol").replaceChildren(...steps.map(item));

    for (const links of this.node.querySelectorAll(".record, .exports")) links.hidden = !saved;
    for (const link of this.node.querySelectorAll("a[data-path]")) link.href = record + link.dataset.path;
  }
}

// The conversation's files. Each is sent once: the gateway keeps it for the follow-up questions.

import { byId, element } from "./dom.js";

const SAMPLE = ["revenue.csv", "note.md", "annual-report.pdf"];

export class Files {
  waiting = [];
  sent = [];

  add(files) {
    const names = new Set(files.map((file) => file.name));
    this.waiting = [...this.waiting.filter((file) => !names.has(file.name)), ...files];
    this.#draw();
  }

  async addSample() {
    const missing = SAMPLE.filter((name) => !this.sent.some((file) => file.name === name));
    this.add(await Promise.all(missing.map(sampleFile)));
  }

  markSent(files) {
    this.waiting = this.waiting.filter((file) => !files.includes(file));
    this.sent = [...this.sent.filter((old) => !files.some((file) => file.name === old.name)), ...files];
    this.#draw();
  }

  clear() {
    this.waiting = [];
    this.sent = [];
    this.#draw();
  }

  #remove(file) {
    this.waiting = this.waiting.filter((other) => other !== file);
    this.#draw();
    byId("picker").focus();
  }

  #draw() {
    const chip = (file, ...rest) => element("li", {}, element("span", { className: "name" }, file.name), ...rest);
    const size = (file) => element("span", { className: "aside" }, sizeInWords(file.size));
    const remover = (file) => {
      const action = { ariaLabel: `Remove ${file.name}`, onclick: () => this.#remove(file) };
      return element("button", { type: "button", className: "quiet", ...action }, "×");
    };
    byId("files").replaceChildren(
      ...this.sent.map((file) => chip(file, size(file))),
      ...this.waiting.map((file) => chip(file, size(file), remover(file))),
    );
  }
}

export async function sampleFile(name) {
  const response = await fetch(`static/sample/${name}`);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return new File([await response.blob()], name);
}

export function sizeInWords(bytes) {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

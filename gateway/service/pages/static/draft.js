// The file that is checked in place of a pasted draft. It is no source, and is not among the listed files.

import { byId } from "./dom.js";
import { copied } from "./files.js";
import { keep, recall } from "./keep.js";

export class DraftFile {
  // {name, blob, problem}, or null while the draft is typed.
  #file = null;
  #checking = false;
  #choosing = Promise.resolve();

  constructor(onChange) {
    const choose = (file) => {
      this.#choosing = Promise.resolve(file && copied(file)).then((copy) => this.#set(copy)).then(onChange);
    };
    byId("draft-picker").addEventListener("change", ({ target }) => {
      if (target.files.length) choose(target.files[0]);
      target.value = "";
    });
    byId("draft-remove").addEventListener("click", () => {
      choose(null);
      this.#choosing.then(() => byId("text").focus());
    });
    for (const zone of [byId("text"), byId("draft-file")]) {
      zone.addEventListener("drop", (event) => {
        // Several files at once are sources, wherever they land.
        const [file, ...others] = event.dataTransfer.files;
        if (!this.#checking || !file || others.length || !/\.(docx|pptx|pdf|html?|md|txt)$/i.test(file.name)) return;
        event.preventDefault();
        event.stopPropagation();
        document.body.classList.remove("dropping");
        choose(file);
      });
    }
  }

  get ready() {
    return this.#choosing;
  }

  // The file, if it is what would be checked now.
  get chosen() {
    return this.#checking ? this.#file : null;
  }

  set checking(checking) {
    this.#checking = checking;
    this.#draw();
  }

  async restore() {
    this.#file ??= (await recall("draft")) ?? null;
    this.#draw();
  }

  clear() {
    this.#set(null);
  }

  #set(file) {
    this.#file = file;
    keep("draft", file);
    this.#draw();
  }

  #draw() {
    byId("draft-open").hidden = !this.#checking;
    byId("draft-file").hidden = !this.chosen;
    byId("text").hidden = Boolean(this.chosen);
    byId("draft-name").textContent = this.#file?.name ?? "";
  }
}

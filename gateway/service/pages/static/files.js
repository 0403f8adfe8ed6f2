// The listed files, which are exactly those that the next answer uses.
//
// The gateway keeps a conversation's files and cannot be told to forget one. So a file is sent once, and a new
// conversation begins, with every file sent again, when one that the gateway may hold is removed or replaced.

import { byId, element } from "./dom.js";
import { keep, randomId, recall } from "./keep.js";

const SAMPLE = ["revenue.csv", "note.md", "annual-report.pdf"];
const LONGEST_NAME = 180;
const AFRESH = "Earlier questions and answers no longer count for the next.";
const limits = byId("composer").dataset;

// `offered` has the ids of the files that the gateway may hold, and `held` of those that it surely does.
const newConversation = () => ({ id: randomId(), offered: new Set(), held: new Set(), usedAt: Date.now() });

export class Files {
  // Each is {id, name, blob, used, problem}.
  #listed = [];
  #conversation = newConversation();
  #adding = Promise.resolve();
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  async restore() {
    const kept = await recall("files");
    if (!kept) return;
    [this.#listed, this.#conversation] = [kept.listed, kept.conversation];
    this.#draw();
  }

  get ready() {
    return this.#adding;
  }

  get usable() {
    return this.#listed.filter((file) => !file.problem);
  }

  get obstacle() {
    return this.obstacleWith(null);
  }

  // What stands in the way of sending the files together with a draft's file.
  obstacleWith(draft) {
    if (draft?.problem) return `${draft.name} could not be read: ${draft.problem}`;
    const sending = [...this.#unsent(), ...(draft ? [draft] : [])];
    if (sending.length > Number(limits.mostFiles)) {
      return `There are ${sending.length} files to send, and this gateway takes ${limits.mostFiles} at a time.`;
    }
    const tooLarge = sending.reduce((bytes, file) => bytes + file.blob.size, 0) > Number(limits.uploadBytes);
    return tooLarge ? `These files are too large: this gateway takes ${sizeInWords(limits.uploadBytes)} at a time.` : "";
  }

  add(chosen) {
    this.#adding = this.#adding.then(async () => {
      this.#tell();
      for (const file of await Promise.all(chosen.map(copied))) await this.#place(file);
      this.#changed();
    });
    return this.#adding;
  }

  async addSample() {
    await this.add(await Promise.all(SAMPLE.map(sampleFile)));
  }

  // What one message must carry. Its `end` is told whether the answer was complete.
  begin() {
    if (this.#expired) this.#conversation = newConversation();
    const [conversation, sending] = [this.#conversation, this.#unsent()];
    for (const file of sending) {
      conversation.offered.add(file.id);
      file.used = true;
    }
    const begunAt = Date.now();
    const end = (complete) => {
      if (!complete) return;
      conversation.usedAt = begunAt;
      for (const file of sending) {
        if (file.problem) conversation.offered.delete(file.id);
        else conversation.held.add(file.id);
      }
      this.#save();
    };
    const notice = (step) => {
      const lead = (file) => `⚠ ${file.name} could not be read: `;
      const failed = sending.find((file) => step.startsWith(lead(file)));
      if (!failed) return;
      failed.problem = step.slice(lead(failed).length);
      this.#changed();
    };
    this.#tell();
    this.#save();
    return { contextId: conversation.id, sending, notice, end };
  }

  clear() {
    [this.#listed, this.#conversation] = [[], newConversation()];
    this.#tell();
    this.#changed();
  }

  // With a margin, since the gateway looks a moment later than this page does.
  get #expired() {
    return Date.now() - this.#conversation.usedAt > 0.9 * 1000 * limits.conversationSeconds;
  }

  #unsent() {
    return this.usable.filter((file) => this.#expired || !this.#conversation.held.has(file.id));
  }

  // A file that has been used gives way to a new one of its name. One that has not stays beside it.
  async #place(file) {
    const namesake = this.#listed.find((other) => other.name === file.name);
    if (!namesake) return this.#listed.push(file);
    if (!namesake.problem && (await sameBytes(namesake.blob, file.blob))) return;
    if (!namesake.problem && !namesake.used) return this.#putBeside(file);
    const afresh = this.#forget(namesake);
    this.#listed[this.#listed.indexOf(namesake)] = file;
    const both = () => {
      this.#putBeside({ ...namesake, used: false }, "earlier");
      this.#changed();
    };
    const offer = !namesake.problem && element("button", { type: "button", onclick: both }, "Keep both");
    this.#tell(`${file.name} replaces the earlier file of that name. ${afresh}`, offer);
  }

  #putBeside(file, which = "new") {
    const [, stem, ending] = file.name.match(/^(.+?)(\.[^.]*)?$/);
    const named = (number) => `${stem} (${number})${ending ?? ""}`;
    let number = 2;
    while (this.#listed.some((other) => other.name === named(number))) number++;
    this.#listed.push({ ...file, name: named(number) });
    this.#tell(`Two files are called ${file.name}. The ${which} one is listed as ${named(number)}.`);
  }

  #forget(file) {
    if (!this.#conversation.offered.has(file.id)) return "";
    this.#conversation = newConversation();
    return AFRESH;
  }

  #remove(file) {
    this.#listed = this.#listed.filter((other) => other !== file);
    const afresh = this.#forget(file);
    this.#tell(afresh && `${file.name} was removed. ${afresh}`);
    this.#changed();
    byId("picker").focus();
  }

  #tell(...said) {
    byId("files-note").replaceChildren(...said.filter(Boolean));
  }

  #changed() {
    this.#draw();
    this.#save();
    this.#onChange();
  }

  #save() {
    keep("files", { listed: this.#listed, conversation: this.#conversation });
  }

  #draw() {
    const chip = (file) => {
      const remove = { ariaLabel: `Remove ${file.name}`, onclick: () => this.#remove(file) };
      return element(
        "li",
        { className: file.problem ? "bad" : "" },
        element("span", { className: "name", title: file.name }, file.name),
        element("span", { className: "aside" }, file.problem ? `Not used: ${file.problem}` : sizeInWords(file.blob.size)),
        element("button", { type: "button", className: "quiet", ...remove }, "×"),
      );
    };
    byId("files").replaceChildren(...this.#listed.map(chip));
  }
}

// A file on disk may change or go. The name is made one that the gateway will give back unchanged.
export async function copied(file) {
  const name = [...(file.name.split(/\s+/).join(" ").trim() || "file")].slice(-LONGEST_NAME).join("");
  if (file.size > Number(limits.uploadBytes)) return { id: randomId(), name, blob: file };
  try {
    return { id: randomId(), name, blob: new Blob([await file.arrayBuffer()], { type: file.type }) };
  } catch {
    return { id: randomId(), name, blob: new Blob(), problem: "it could not be opened." };
  }
}

async function sameBytes(one, other) {
  if (one.size !== other.size || one.size > Number(limits.uploadBytes)) return false;
  const [first, second] = await Promise.all([one, other].map(async (blob) => new Uint8Array(await blob.arrayBuffer())));
  return first.every((byte, index) => byte === second[index]);
}

export async function sampleFile(name) {
  const response = await fetch(`static/sample/${name}`);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return new File([await response.blob()], name);
}

function sizeInWords(bytes) {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

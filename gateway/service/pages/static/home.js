// The home page's controls, and the conversation that they drive.

import { Client, userMessage } from "./a2a.js";
import { byId } from "./dom.js";
import { Files, sampleFile, sizeInWords } from "./files.js";
import * as panel from "./panel.js";
import { Turn } from "./turn.js";

const MODES = {
  ask: { label: "Question", placeholder: "Ask about your files", action: "Ask" },
  check: { label: "Draft", placeholder: "Paste a draft to check against your files", action: "Check" },
};
const STOPPED = "Stopped. The answer is incomplete.";
const CUT_OFF = "The connection was lost. The answer is incomplete.";

const form = byId("composer");
const text = byId("text");
const client = new Client(askForKey);
const files = new Files();
// What was typed in the mode that is not showing.
const typed = { ask: "", check: "" };
let mode = "ask";
let contextId;
// The answer under way: {taskId, aborter}.
let running = null;

async function submit(words) {
  if (running) return;
  const problem = obstacle(words);
  showProblem(problem);
  if (problem) return text.focus();

  const check = mode === "check";
  const turn = new Turn(check ? "Your draft, checked" : words.trim(), panel.open);
  const sending = files.waiting;
  byId("thread").append(turn.node);
  // A draft stays, to be corrected and checked again.
  if (!check && text.value === words) text.value = "";
  setRunning({ aborter: new AbortController() });
  turn.node.scrollIntoView();

  const failure = await userMessage(words, sending, { contextId, check })
    .then((message) => follow(message, turn))
    .catch((error) => error.message);
  turn.end(failure && running.aborter.signal.aborted ? STOPPED : failure);
  if (!failure) files.markSent(sending);
  else if (!check && mode === "ask") text.value ||= words;
  byId("announcer").textContent = failure ? "" : `The answer is complete. ${turn.summary}`;
  setRunning(null);
  panel.refresh(turn);
}

function obstacle(words) {
  const limit = Number(form.dataset.uploadBytes);
  if (!words.trim()) return mode === "check" ? "Paste a draft first." : "Type a question first.";
  if (mode === "check" && !files.waiting.length && !files.sent.length) return "Add the files to check the draft against.";
  if (files.waiting.reduce((bytes, file) => bytes + file.size, 0) > limit) {
    return `These files are too large: this gateway takes ${sizeInWords(limit)} at a time.`;
  }
  return "";
}

// Resolves to why the answer is incomplete, or to null if it is not.
async function follow(message, turn) {
  for await (const event of client.stream(message, running.aborter.signal)) {
    contextId = event.contextId;
    if (event.kind === "task") running.taskId = event.id;
    if (event.kind !== "status-update") continue;
    const { state, message: said } = event.status;
    if (state === "completed") return null;
    if (state === "canceled") return STOPPED;
    if (event.final) return said?.parts.map((part) => part.text ?? "").join("") || "The answer failed.";
    if (said) turn.update(said);
  }
  return CUT_OFF;
}

// A task outlives its stream, so it is cancelled by name. Its stream then ends by itself.
function stop() {
  const { taskId, aborter } = running;
  if (taskId) client.cancel(taskId).catch(() => aborter.abort());
  else aborter.abort();
}

function setRunning(answer) {
  const onButton = [byId("send"), byId("stop")].includes(document.activeElement);
  running = answer;
  byId("send").hidden = Boolean(answer);
  byId("stop").hidden = !answer;
  byId("restart").hidden = Boolean(answer);
  if (onButton) byId(answer ? "stop" : "send").focus({ preventScroll: true });
}

function setMode(next) {
  typed[mode] = text.value;
  mode = form.elements.mode.value = next;
  text.value = typed[mode];
  text.placeholder = MODES[mode].placeholder;
  byId("text-label").textContent = MODES[mode].label;
  byId("send").textContent = MODES[mode].action;
}

function showProblem(problem) {
  Object.assign(byId("problem"), { hidden: !problem, textContent: problem });
}

async function takeSample() {
  const [draft] = await Promise.all([sampleFile("draft.md").then((file) => file.text()), files.addSample()]);
  const question = byId("suggestions").querySelector("button").textContent;
  typed.ask ||= question;
  typed.check ||= draft;
  text.value ||= mode === "check" ? draft : question;
  byId("suggestions").hidden = false;
  showProblem("");
  byId("send").focus();
}

function restart() {
  panel.close();
  contextId = undefined;
  files.clear();
  byId("thread").replaceChildren();
  byId("suggestions").hidden = byId("restart").hidden = true;
  showProblem("");
  text.focus();
}

function askForKey(refused) {
  const dialog = byId("key-dialog");
  byId("key-refused").hidden = !refused;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue ? byId("key").value.trim() : null);
      byId("key").value = "";
    };
  });
}

// The clipboard is offered only to https and localhost pages. Elsewhere the address is left selected.
async function copy(button) {
  const address = byId(button.dataset.copy);
  getSelection().selectAllChildren(address);
  try {
    await navigator.clipboard.writeText(address.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function onFileDrag(type, respond) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    respond?.([...event.dataTransfer.files]);
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(text.value);
});
form.addEventListener("change", (event) => event.target.name === "mode" && setMode(event.target.value));
text.addEventListener("keydown", (event) => {
  const sends = event.ctrlKey || event.metaKey || (mode === "ask" && !event.shiftKey);
  if (event.key !== "Enter" || event.isComposing || !sends) return;
  event.preventDefault();
  form.requestSubmit();
});
byId("picker").addEventListener("change", ({ target }) => {
  files.add([...target.files]);
  target.value = "";
});
onFileDrag("dragover");
onFileDrag("dragleave");
onFileDrag("drop", (dropped) => files.add(dropped));
byId("sample").addEventListener("click", () => takeSample().catch(() => showProblem("The sample could not be loaded.")));
byId("stop").addEventListener("click", stop);
byId("restart").addEventListener("click", restart);
byId("key-cancel").addEventListener("click", () => byId("key-dialog").close());
for (const button of byId("suggestions").querySelectorAll("button")) {
  button.addEventListener("click", () => {
    setMode("ask");
    submit(button.textContent);
  });
}
for (const button of document.querySelectorAll("[data-copy]")) button.addEventListener("click", () => copy(button));
// A browser may bring back the chosen mode on a reload.
setMode(form.elements.mode.value);

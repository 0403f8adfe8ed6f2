// The home page's controls, and the conversation that they drive.

import { Client, userMessage } from "./a2a.js";
import { byId } from "./dom.js";
import { DraftFile } from "./draft.js";
import { Files, sampleFile } from "./files.js";
import { keep, recall } from "./keep.js";
import * as panel from "./panel.js";
import { newState, Turn } from "./turn.js";

const MODES = {
  ask: { label: "Question", placeholder: byId("text").placeholder, action: "Ask" },
  check: { label: "Draft", placeholder: "Paste a draft, or drop a Word, PowerPoint, PDF or HTML file here", action: "Check" },
};
const STOPPED = "Stopped. The answer is incomplete.";
const CUT_OFF = "The connection was lost. The answer is incomplete.";

const form = byId("composer");
const text = byId("text");
const client = new Client(askForKey);
const files = new Files(() => showProblem(files.obstacle));
const draft = new DraftFile(() => showProblem(files.obstacleWith(draft.chosen)));
// What was typed in each mode.
const typed = { ask: "", check: "" };
let mode = "ask";
let turns = [];
// The answer under way: {turn, aborter}.
let running = null;

async function submit(words) {
  await Promise.all([files.ready, draft.ready]);
  if (running) return;
  const problem = obstacle(words);
  showProblem(problem);
  if (problem) return text.focus();

  const check = mode === "check";
  panel.close();
  const file = draft.chosen;
  const turn = addTurn(newState(check ? `${file?.name ?? "Your draft"}, checked` : words.trim()));
  const { contextId, sending, notice, end } = files.begin();
  // A draft stays, to be corrected and checked again.
  if (!check && text.value === words) setText("");
  const skill = check && (form.elements.look?.checked ? "second-look" : "check");
  async function* events(signal) {
    // The text names the file that is the draft.
    const [said, attached] = file ? [file.name, [file, ...sending]] : [words, sending];
    yield* client.stream(await userMessage(said, attached, { contextId, skill }), signal);
  }
  const failure = await run(turn, events, notice);
  end(!failure);
  if (failure && !check && mode === "ask" && !text.value) setText(words);
}

function obstacle(words) {
  if (!words.trim() && !draft.chosen) return mode === "check" ? "Paste a draft or open its file first." : "Type a question first.";
  if (mode === "check" && !files.usable.length) return "Add the files to check the draft against.";
  return files.obstacleWith(draft.chosen);
}

function addTurn(state) {
  const turn = new Turn(state, client, panel.open);
  turns.push(turn);
  byId("thread").append(turn.node);
  byId("restart").hidden = false;
  return turn;
}

const keepTurns = () => keep("turns", turns.map((turn) => turn.state));

// Resolves to why the answer is incomplete, or to null if it is not.
async function run(turn, events, onStep) {
  const aborter = new AbortController();
  setRunning({ turn, aborter }, turn);
  turn.node.scrollIntoView();
  const lost = await follow(turn, events(aborter.signal), onStep).catch((error) => error.message);
  const failure = lost && aborter.signal.aborted ? STOPPED : lost;
  await turn.end(failure);
  byId("announcer").textContent = failure ? "" : `The answer is complete. ${turn.summary}`;
  setRunning(null, turn);
  // Leaving the page cuts the stream too, and the task is then taken up again after the reload.
  if (failure !== CUT_OFF) keepTurns();
  panel.refresh(turn);
  return failure;
}

async function follow(turn, events, onStep) {
  for await (const event of events) {
    if (event.kind === "task") {
      turn.state.taskId = event.id;
      keepTurns();
      // It ended while the page was away.
      for (const artifact of event.artifacts ?? []) turn.update(artifact);
    }
    if (event.kind !== "status-update") continue;
    const { state, message: said } = event.status;
    if (state === "completed") return null;
    if (state === "canceled") return STOPPED;
    if (event.final) return said?.parts.map((part) => part.text ?? "").join("") || "The answer failed.";
    const step = said && turn.update(said);
    if (step) onStep?.(step);
  }
  return CUT_OFF;
}

// A task outlives its stream, so it is cancelled by name. Its stream then ends by itself.
function stop(event) {
  // The second click of a double click on Ask can land here.
  if (event.detail > 1) return;
  const { turn, aborter } = running;
  if (turn.state.taskId) client.cancel(turn.state.taskId).catch(() => aborter.abort());
  else aborter.abort();
}

// The focus goes to the answer and not to the other button, which a second Enter would press.
function setRunning(answer, turn) {
  if ([byId("send"), byId("stop")].includes(document.activeElement)) turn.node.focus({ preventScroll: true });
  running = answer;
  byId("send").hidden = Boolean(answer);
  byId("stop").hidden = !answer;
  byId("restart").hidden = Boolean(answer);
}

async function restore() {
  const [kept, states = []] = await Promise.all([recall("typed"), recall("turns"), files.restore(), draft.restore()]);
  if (kept && !text.value) {
    Object.assign(typed, kept.typed);
    text.value = typed[mode];
    setMode(kept.mode);
  }
  for (const state of states) {
    if (!state.running) addTurn(state);
    else run(addTurn(newState(state.heading)), (signal) => client.resubscribe(state.taskId, signal));
  }
}

function setText(words) {
  typed[mode] = text.value = words;
  keep("typed", { mode, typed });
}

function setMode(next) {
  typed[mode] = text.value;
  mode = form.elements.mode.value = next;
  setText(typed[mode]);
  draft.checking = mode === "check";
  text.placeholder = MODES[mode].placeholder;
  byId("text-label").textContent = MODES[mode].label;
  byId("send").textContent = MODES[mode].action;
  byId("look")?.toggleAttribute("hidden", mode !== "check");
}

function showProblem(problem) {
  Object.assign(byId("problem"), { hidden: !problem, textContent: problem });
}

async function takeSample() {
  const [sample] = await Promise.all([sampleFile("draft.md").then((file) => file.text()), files.addSample()]);
  const question = byId("suggestions").querySelector("button").textContent;
  typed.ask ||= question;
  typed.check ||= sample;
  setText(typed[mode]);
  byId("suggestions").hidden = false;
  showProblem("");
  byId("send").focus();
}

function restart() {
  panel.close();
  turns = [];
  keepTurns();
  files.clear();
  draft.clear();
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
text.addEventListener("input", () => setText(text.value));
text.addEventListener("keydown", (event) => {
  const sends = event.ctrlKey || event.metaKey || (mode === "ask" && !event.shiftKey);
  if (event.key !== "Enter" || event.isComposing || !sends) return;
  event.preventDefault();
  if (!running) form.requestSubmit();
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
restore();

// Ties the page together: what each control does, and what the page says meanwhile.
import { attentionView } from "./attention.js";
import { byId, direction } from "./dom.js";
import { editorView, otherChoices } from "./editor.js";
import { copy, download, textOf } from "./files.js";
import { buttonOf, redraw, sentenceView } from "./reading.js";
import { ask } from "./server.js";
import { Work, isDoubtful } from "./work.js";

const LARGEST_FILE = 4_000_000;

let model = null;
let work = new Work();
let chosen = null;
let latestAnalysis = 0;
// Corrections and downloads take turns, since each starts from what the one before has left.
let pending = Promise.resolve();

const storageKey = () => `morph-allen ${model.name}`;

function say(status, error = "") {
  byId("status").textContent = status;
  byId("error").textContent = error;
}

function inTurn(failure, action) {
  pending = pending.then(action).catch((error) => say("", `${failure}: ${error.message}`));
}

async function meetModel() {
  if (model) return;
  model = await ask("model");
  byId("model").textContent = `Model ${model.name} · ${model.language ?? "language not recorded"} · ${model.scheme}`;
  work = Work.restored(storageKey());
  if (!byId("text").value) setText(work.text);
  showWork();
}

function setText(text) {
  Object.assign(byId("text"), { value: text, dir: direction(text) });
}

function showWork() {
  choose(null);
  byId("work").hidden = !work.sentences.length;
  byId("results").replaceChildren(...work.sentences.map((sentence) => sentenceView(sentence, choose)));
  showProgress();
}

function showProgress() {
  const words = work.places().map(({ word }) => word);
  const checked = words.filter((word) => word.checked).length;
  byId("progress").textContent = `Words: ${words.length}. Doubtful: ${words.filter(isDoubtful).length}. Checked: ${checked}.`;
}

function setBusy(isBusy) {
  byId("work").setAttribute("aria-busy", isBusy);
  byId("work").inert = isBusy;
}

const mayDiscard = () => !work.unsaved || confirm("Your corrections have not been downloaded. Discard them?");

async function analyse(text, name = "stdin") {
  if (!text.trim()) return say("", "There is nothing to analyse. Type a text, or open a file.");
  if (!mayDiscard()) return;
  const turn = ++latestAnalysis;
  say("Analysing…");
  setBusy(true);
  try {
    await meetModel();
    const { sentences } = await ask("explain", { sentence: text, name });
    if (turn !== latestAnalysis) return;
    work = new Work({ text: name === "stdin" ? text : "", name, sentences });
    showWork();
    say(name === "stdin" ? "" : `Opened ${name}. Any annotation that it had is kept.`);
    inTurn("Not stored", () => work.store(storageKey()));
  } catch (error) {
    if (turn === latestAnalysis) say("", `No new analysis: ${error.message}`);
  } finally {
    if (turn === latestAnalysis) setBusy(false);
  }
}

function choose(place) {
  if (chosen) buttonOf(chosen.word).removeAttribute("aria-current");
  chosen = place;
  byId("editor").hidden = !place;
  if (!place) return;
  byId("editor").replaceChildren(...editorView(place.word, model.columns, { correct, next: () => step(false), close }));
  byId("editor").scrollTop = 0;
  const button = buttonOf(place.word);
  button.setAttribute("aria-current", "true");
  button.focus({ preventScroll: true });
  button.scrollIntoView({ block: "nearest" });
  if (model.may_attend) inTurn("No attention maps", () => showAttention(place));
}

async function showAttention(place) {
  const { maps } = await ask("attention", { conllu: place.sentence.conllu, position: place.position });
  if (!maps || chosen !== place) return;
  byId("editor").querySelector(".attention")?.remove();
  byId("editor").append(attentionView(maps));
}

function close() {
  buttonOf(chosen.word).focus();
  choose(null);
}

function step(isBack) {
  const place = work.step(chosen?.word, isBack);
  if (place) choose(place);
  else say("You have checked every word.");
}

function correct(values) {
  const [place, own] = [chosen, work];
  inTurn("Not corrected", async () => {
    say("Correcting…");
    const answer = await ask("correct", { conllu: place.sentence.conllu, position: place.position, values });
    if (own !== work) return;
    work.correct(place, answer);
    redraw(place.word);
    showProgress();
    if (chosen === place) choose(place);
    say(answer.unknown.length ? `Corrected. The model's treebank has no ${answer.unknown.join(", ")}.` : "");
    inTurn("Not stored", () => work.store(storageKey()));
  });
}

function keep(format, handOver, done) {
  inTurn("Not saved", async () => {
    say("Writing…");
    const { text, suffix } = await ask("export", { conllu: work.conllu(), format, name: work.name });
    const stem = work.name === "stdin" ? "analysis" : work.name.replace(/\.[^.]*$/, "");
    await handOver(text, stem + suffix);
    work.unsaved &&= format !== "conllu";
    say(done);
    inTurn("Not stored", () => work.store(storageKey()));
  });
}

function onKey(event) {
  if (event.key === "Escape" && chosen) return close();
  const isTyping = event.target.matches("input, textarea");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || byId("work").hidden || byId("work").inert) return;
  const actions = { n: () => step(false), p: () => step(true) };
  if (chosen) {
    actions.y = () => correct(chosen.word.analysis.values);
    actions.e = () => byId("editor").querySelector("input").select();
    otherChoices(chosen.word).forEach((choice, rank) => (actions[rank + 1] = () => correct(choice.values)));
  }
  const action = actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

byId("entry").onsubmit = (event) => {
  event.preventDefault();
  analyse(byId("text").value);
};
byId("text").oninput = () => (byId("text").dir = direction(byId("text").value.slice(0, 5000)));
byId("text").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("entry").requestSubmit();
};
byId("example").onclick = () => inTurn("No example", async () => {
  await meetModel();
  setText(model.example);
  analyse(model.example);
});
byId("open").onclick = () => byId("file").click();
byId("file").onchange = () => {
  const [file] = byId("file").files;
  if (!file) return;
  inTurn("Not opened", async () => {
    try {
      await meetModel();
      if (file.size > LARGEST_FILE) throw new Error(model.too_long);
      analyse(await textOf(file), file.name);
    } finally {
      byId("file").value = "";
    }
  });
};
byId("next").onclick = () => step(false);
byId("previous").onclick = () => step(true);
byId("copy").onclick = () => keep("conllu", copy, "Copied to the clipboard.");
for (const button of document.querySelectorAll("[data-download]")) {
  button.onclick = () => keep(button.dataset.download, (text, name) => download(name, text), "Downloaded.");
}
byId("clear").onclick = () => mayDiscard() && inTurn("Not cleared", () => {
  work = new Work();
  setText("");
  showWork();
  work.store(storageKey());
  say("Cleared from this browser.");
});
document.addEventListener("keydown", onKey);
inTurn("No model", meetModel);

// The panel for one word: its analysis, the model's other analyses, and fields for one's own.
import { element, isolated, percent } from "./dom.js";

const TITLES = { lemma: "Lemma", upos: "UPOS", xpos: "XPOS", feats: "Features" };
const LEAST_CONFIDENCE = 0.005;

const isSame = (first, second) => JSON.stringify(first.values) === JSON.stringify(second.values);
const shortcut = (key) => element("kbd", {}, key);

export const otherChoices = (word) =>
  word.choices.filter((choice) => !isSame(choice, word.analysis) && choice.confidence >= LEAST_CONFIDENCE);

/** `correct` takes the values to set. Where they hold no lemma, the server finds one for the tags. */
export function editorView(word, columns, { correct, next, close }) {
  const { values, labels, confidence } = word.analysis;
  const others = otherChoices(word);
  return [
    element("h2", {}, isolated(word.form), element("button", { onclick: close }, "Close ", shortcut("Esc"))),
    element("p", {}, "Lemma: ", element("b", {}, isolated(values.lemma))),
    element("ul", {}, ...labels.map(labelView)),
    element("p", { className: "soft" },
      word.checked ? "You have checked this word." : `Chance that all this is right: ${percent(confidence)}`),
    element("button", { onclick: () => correct(values) }, "This is right ", shortcut("Y")),
    " ",
    element("button", { onclick: next }, "Next ", shortcut("N")),
    element("h3", {}, "Other analyses"),
    ...others.map((choice, rank) => choiceView(choice, rank, correct)),
    ...(others.length ? [] : [element("p", { className: "soft" }, "The model finds no other likely.")]),
    element("h3", {}, "Your own ", shortcut("E")),
    fieldsView(values, columns, correct),
  ];
}

function labelView({ code, words }) {
  return element("li", {}, isolated(words), " ", element("code", {}, isolated(code === words ? "" : code)));
}

function choiceView({ values, labels, confidence }, rank, correct) {
  const words = labels.map((label) => label.words).join(", ");
  const title = labels.map((label) => label.code).join(" ");
  return element("button", { className: "choice", title, onclick: () => correct(values) },
    shortcut(String(rank + 1)), " ", element("b", {}, isolated(values.lemma)), " ", isolated(words), ` · ${percent(confidence)}`);
}

function fieldsView(values, columns, correct) {
  const inputs = columns.map((name) =>
    element("input", { name, value: values[name], dir: "auto", spellcheck: false, autocapitalize: "off" }));
  const onsubmit = (event) => {
    event.preventDefault();
    const changed = inputs.filter((input) => input.value !== values[input.name]);
    correct(changed.length ? Object.fromEntries(changed.map((input) => [input.name, input.value])) : values);
  };
  return element("form", { onsubmit },
    ...inputs.map((input) => element("label", { className: "field" }, element("span", {}, TITLES[input.name]), input)),
    element("p", { className: "soft" }, "Change only the tags, and the lemma follows."),
    element("button", { className: "main" }, "Apply"));
}

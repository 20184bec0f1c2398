// Attention maps. Every weight is written in its cell, so nothing depends on hovering or on colour.
import { element, isolated, percent } from "./dom.js";

export function attentionView({ steps, words, spelling, sentence, characters }) {
  return element("section", { className: "attention" },
    element("h3", {}, "Attention"),
    element("p", { className: "soft" }, "Where the model looked as it chose each feature. Key: none ",
      element("span", { className: "key" }), " the most in that column."),
    map("Over the sentence", "Word", words, steps, sentence),
    map("Over the characters", "Character", [...spelling, "end of word"], steps, characters));
}

function map(caption, axis, names, steps, weights) {
  const most = weights.map((column) => Math.max(...column));
  const cell = (weight, step) => {
    const made = element("td", { className: "number" }, percent(weight));
    made.style.background = `rgb(120 170 235 / ${weight / most[step]})`;
    return made;
  };
  const table = element("table", {},
    element("caption", {}, caption),
    element("thead", {},
      element("tr", {}, element("th", { rowSpan: 2, scope: "col" }, axis), element("th", { colSpan: steps.length }, "Feature being chosen")),
      element("tr", {}, ...steps.map((step) => element("th", { scope: "col" }, isolated(step))))),
    element("tbody", {}, ...names.map((name, row) =>
      element("tr", {}, element("th", { scope: "row" }, isolated(name)), ...weights.map((column, step) => cell(column[row], step))))));
  return element("div", { className: "map", tabIndex: 0, role: "region", ariaLabel: caption }, table);
}

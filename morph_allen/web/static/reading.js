// The text, sentence by sentence.
import { direction, element, isolated, percent } from "./dom.js";
import { isDoubtful } from "./work.js";

const buttons = new WeakMap();

export const buttonOf = (word) => buttons.get(word);

export function sentenceView(sentence, choose) {
  let position = 0;
  const tokens = sentence.tokens.map(({ form, size }) => {
    const words = sentence.words.slice(position, position + size).map((word, offset) => {
      const place = { sentence, position: position + offset, word };
      buttons.set(word, element("button", { className: "word", onclick: () => choose(place) }));
      return redraw(word);
    });
    position += size;
    if (size === 1) return words[0];
    return element("fieldset", { className: "token" }, element("legend", {}, isolated(form)), ...words);
  });
  const dir = direction(sentence.words.map((word) => word.form).join(" "));
  return element("li", { className: "sentence", dir, hidden: !tokens.length }, ...tokens);
}

export function redraw(word) {
  const { values, labels, confidence } = word.analysis;
  const button = buttonOf(word);
  const mark = word.checked ? "✓ " : isDoubtful(word) ? "? " : "";
  const partOfSpeech = labels[0]?.code === "UPOS=PUNCT" ? "" : labels[0]?.words ?? "";
  button.classList.toggle("doubtful", isDoubtful(word));
  button.title = `${labels.map((label) => label.words).join(", ")}; ${word.checked ? "checked" : `${percent(confidence)} sure`}`;
  button.replaceChildren(
    element("span", { className: "form" }, isolated(word.form)),
    element("span", { className: "lemma" }, isolated(values.lemma)),
    element("span", { className: "part" }, isolated(mark + partOfSpeech)),
  );
  return button;
}

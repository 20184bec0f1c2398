// Everything from the user or the model goes into the page as text nodes, never as markup.
const form = document.querySelector("form");
const text = document.getElementById("text");
const results = document.getElementById("results");
const error = document.getElementById("error");
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
let latest = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const isolated = (value) => element("bdi", {}, value);
const percent = (value) => `${Math.round(100 * value)}%`;
const labels = (word) => (word.upos ? [`UPOS=${word.upos}`] : []).concat(word.features);

function direction(forms) {
  const firstLetter = forms.join("").match(/\p{L}/u);
  return firstLetter && RIGHT_TO_LEFT.test(firstLetter[0]) ? "rtl" : "ltr";
}

function card(word, glossary) {
  const features = labels(word).map((label) => element("li", { title: label }, isolated(glossary[label] ?? label)));
  const alternatives = (word.alternatives ?? [])
    .filter((other) => other.confidence >= 0.01)
    .map((other) => element("div", { className: "alternatives", dir: "ltr" },
      isolated(other.lemma), ` ${[other.upos, ...other.features].filter(Boolean).join(" ") || "_"} · ${percent(other.confidence)}`));
  return element("div", { className: "word" },
    element("div", { className: "form" }, isolated(word.form)),
    element("div", { className: "lemma" }, isolated(word.lemma)),
    element("ul", { className: "features" }, ...features),
    element("div", { className: "confidence", title: "The chance that lemma and features are both right" },
      element("meter", { value: word.confidence, low: 0.5, high: 0.8, optimum: 1 }), percent(word.confidence)),
    ...alternatives);
}

function heatMap(caption, columns, steps, rows) {
  const cell = (weight) => {
    const made = element("td", { title: percent(weight) });
    made.style.background = `rgba(36, 95, 168, ${weight})`;
    return made;
  };
  return element("table", { dir: direction(columns) },
    element("caption", {}, caption),
    element("tr", {}, element("td", {}), ...columns.map((column) => element("th", {}, isolated(column)))),
    ...rows.map((row, step) => element("tr", {}, element("th", {}, isolated(steps[step])), ...row.map(cell))));
}

function attention(map, position, forms) {
  return element("details", { open: position === 0 },
    element("summary", {}, "Attention for ", isolated(forms[position])),
    element("div", { className: "maps" },
      heatMap("Over the sentence", forms, map.steps, map.sentence),
      heatMap("Over the characters", [...map.spelling, "∎"], map.steps, map.characters)));
}

function show({ sentences, glossary }) {
  results.replaceChildren(...sentences.flatMap((sentence) => {
    const forms = sentence.words.map((word) => word.form);
    const cards = sentence.words.map((word) => card(word, glossary));
    return [
      element("section", { className: "sentence", dir: direction(forms) }, ...cards),
      ...sentence.attention.map((map, position) => attention(map, position, forms)),
    ];
  }));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const turn = ++latest;
  try {
    const body = JSON.stringify({ sentence: text.value, top: 3 });
    const response = await fetch("explain", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.detail);
    if (turn !== latest) return;
    error.textContent = "";
    show(answer);
  } catch (failure) {
    error.textContent = `No analysis: ${failure.message}`;
    results.replaceChildren();
  }
});

text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    form.requestSubmit();
  }
});

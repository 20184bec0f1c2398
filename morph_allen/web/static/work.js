// The user's text, its analyses and their corrections. They are kept in this browser alone.
const SURE_ENOUGH = 0.8;

export const isDoubtful = (word) => !word.checked && word.analysis.confidence < SURE_ENOUGH;

export class Work {
  /** `name` is that of the file that the text came from. `unsaved` is set by a correction, until a download. */
  constructor({ text = "", name = "stdin", sentences = [], unsaved = false } = {}) {
    Object.assign(this, { text, name, sentences, unsaved });
  }

  static restored(key) {
    try {
      return new Work(JSON.parse(localStorage.getItem(key)) ?? {});
    } catch {
      return new Work();
    }
  }

  store(key) {
    try {
      localStorage.setItem(key, JSON.stringify(this));
    } catch {
      throw new Error("this browser cannot keep the work over a reload. Download it before you leave.");
    }
  }

  /** Each word with its sentence and its position there. */
  places() {
    return this.sentences.flatMap((sentence) => sentence.words.map((word, position) => ({ sentence, position, word })));
  }

  /** The unchecked word after `current` in the order of doubt or, going back, any word before it. */
  step(current, isBack) {
    const doubt = ({ word }) => word.firstConfidence ?? word.analysis.confidence;
    const order = this.places().sort((first, second) => doubt(first) - doubt(second));
    const at = order.findIndex(({ word }) => word === current);
    if (isBack) return order[Math.max(0, at - 1)];
    return [...order.slice(at + 1), ...order].find(({ word }) => !word.checked);
  }

  correct({ sentence, word }, { conllu, analysis }) {
    word.firstConfidence ??= word.analysis.confidence;
    Object.assign(word, { analysis, checked: true });
    sentence.conllu = conllu;
    this.unsaved = true;
  }

  conllu() {
    return this.sentences.map((sentence) => sentence.conllu).join("");
  }
}

"""Token and sentence F1 of the raw-text splitter, on a UD file's own text joined with spaces."""

import argparse

from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import FORM, ID, Sentence
from morph_allen.corpus.text import TextRules, TextSplitter, language_of


def surface_tokens(sentence: Sentence) -> list[str]:
    tokens, covered = [], 0
    for row in sentence.rows:
        if len(row) > 1 and "." not in row[ID] and int(row[ID].partition("-")[0]) > covered:
            tokens.append(row[FORM])
            covered = int(row[ID].rpartition("-")[2])
    return tokens


def spans(sentences: list[list[str]]) -> tuple[set, set]:
    """Where tokens and sentences lie, counting the characters that are not white space."""
    of_tokens, of_sentences, end = set(), set(), 0
    for tokens in sentences:
        start = end
        for token in tokens:
            of_tokens.add((end, end := end + len("".join(token.split()))))
        of_sentences.add((start, end))
    return of_tokens, of_sentences


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", help="the file whose forms become exceptions")
    parser.add_argument("dev")
    args = parser.parse_args()
    gold = list(conllu.read(args.dev))
    text = " ".join(row[0].removeprefix("# text = ") for s in gold for row in s.rows if row[0].startswith("# text = "))
    splitter = TextSplitter(TextRules.of(language_of(args.train), list(conllu.read(args.train))))
    pairs = zip(spans(list(map(surface_tokens, gold))), spans([s.forms for s in splitter.split(text)]), strict=True)
    for name, (wanted, found) in zip(("token", "sentence"), pairs, strict=True):
        print(f"{name} F1 {200 * len(wanted & found) / (len(wanted) + len(found)):.2f}")

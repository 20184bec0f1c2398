"""Retypes dev sets in the ways that people type, and measures what the analysis loses.

Each argument is MODEL=GOLD: a model, and a CoNLL-U file that it did not train on.
"""

import argparse
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import fmean

import morph_allen
from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import BLANK, FEATS, FORM, LEMMA, UPOS
from morph_allen.experiments.table import markdown
from morph_allen.scoring.metrics import scored_features
from morph_allen.splitting.spacing import running_text_of

_ISOLATED = {
    unicodedata.normalize("NFKC", shape): shape
    for shape in map(chr, range(0xFE80, 0xFEF5))
    if unicodedata.decomposition(shape).startswith("<isolated>")
}
_LOOKALIKES = {"ş": "ș", "Ş": "Ș"}

LOSSLESS = {
    "curly apostrophes": lambda text: text.replace("'", "’"),
    "curly quotation marks": lambda text: re.sub(r'(?<!\S)"', "“", text).replace('"', "”"),
    "dashes": lambda text: text.replace(" - ", " – ").replace("-", "‐"),
    "ligatures": lambda text: text.replace("fi", "ﬁ").replace("fl", "ﬂ"),
    "presentation forms": lambda text: text.translate(str.maketrans(_ISOLATED)),
    "soft hyphens": lambda text: re.sub(r"([^\W\d]{4})(?=[^\W\d]{3})", "\\1\xad", text),
    "no-break spaces": lambda text: re.sub(r"(\b\w{1,2}) ", "\\1\xa0", text),
    "NFD": lambda text: unicodedata.normalize("NFD", text),
}
OPTIONAL = {
    "Arabic vowel marks": lambda form: re.sub("([ب-غف-ه])", "\\1\u064e", form),
    "Russian stress marks": lambda form: re.sub("(?<=[а-я]{2})([аеиоуыя])", "\\1\u0301", form, count=1),
    "look-alike letters": lambda form: re.sub("(?<=[а-я])о", "o", form).translate(str.maketrans(_LOOKALIKES)),
}


class Case:
    """A model, with the gold words of a file."""

    def __init__(self, argument: str) -> None:
        model, gold = argument.split("=")
        self.analyzer, self.sentences = morph_allen.load(model), list(conllu.read(gold))
        self.name = self.analyzer.manifest.inventory.treebanks[0]
        self.rows = [row for sentence in self.sentences for row in sentence.words]
        self.clean = self.analysed(str)
        self.text = running_text_of(self.sentences)
        self.from_text = self.analyzer.analyze_text(self.text)

    def analysed(self, retype: Callable[[str], str]) -> list[morph_allen.Word]:
        sentences = (list(map(retype, sentence.forms)) for sentence in self.sentences)
        return [word for words in self.analyzer.analyze_many(sentences) for word in words]

    def unchanged(self, retype: Callable[[str], str]) -> list[bool]:
        """For each sentence that is typed differently, whether its analysis is that of the clean text."""

        def analysis(words: list[morph_allen.Word]) -> tuple:
            return tuple((word.lemma, word.upos, word.xpos, word.feats) for word in words)

        if (retyped := retype(self.text)) == self.text:
            return []
        found = set(map(analysis, self.analyzer.analyze_text(retyped)))
        texts = (self.text[words[0].start : words[-1].end] for words in self.from_text)
        return [analysis(own) in found for own, text in zip(self.from_text, texts, strict=True) if retype(text) != text]

    def losses(
        self, retype: Callable[[str], str], positions: list[int], key: Callable[[str], str] = str
    ) -> list[float]:
        """The points of tags and of lemmas that these words lose."""
        scheme = self.analyzer.scheme

        def accuracies(words: list[morph_allen.Word]) -> list[float]:
            pairs = [(self.rows[position], words[position]) for position in positions]
            tags = fmean(
                scored_features(row[UPOS], row[FEATS], scheme)
                == scored_features(word.upos or BLANK, word.feats or BLANK, scheme)
                for row, word in pairs
            )
            return [100 * tags, 100 * fmean(key(row[LEMMA]) == key(word.lemma) for row, word in pairs)]

        return [
            clean - own for clean, own in zip(accuracies(self.clean), accuracies(self.analysed(retype)), strict=True)
        ]

    def capitals(self, form: str) -> str:
        is_turkic = self.analyzer.manifest.inventory.casing.lower("I") == "ı"
        return (form.replace("i", "İ") if is_turkic else form).upper()


def digits(text: str) -> Counter[int]:
    return Counter(unicodedata.decimal(character) for character in text if character.isdecimal())


def retyped_table(cases: list[Case]) -> str:
    rows = [["retyped", "measured on", "result"]]
    for name, retype in LOSSLESS.items():
        if same := [own for case in cases for own in case.unchanged(retype)]:
            rows.append([name, f"{len(same):,} sentences", f"{fmean(same):.1%} as the clean text"])
    losses = defaultdict(list)
    for case in cases:
        for name, retype in OPTIONAL.items():
            if len(changed := [at for at, row in enumerate(case.rows) if retype(row[FORM]) != row[FORM]]) > 100:
                losses[name].append(case.losses(retype, changed))
        if any(row[FORM].istitle() for row in case.rows[:100]):
            lower, everything = case.analyzer.manifest.inventory.casing.lower, list(range(len(case.rows)))
            losses["all in capitals"].append(case.losses(case.capitals, everything, lower))
            losses["all in small letters"].append(case.losses(lower, everything, lower))
    for name, own in losses.items():
        tags, lemmas = (f"{fmean(column):.1f} (at worst {max(column):.1f})" for column in zip(*own, strict=True))
        rows.append([name, f"{len(own)} of the treebanks", f"tags lose {tags}, lemmas {lemmas}"])
    names = [
        word.lemma == row[LEMMA]
        for case in cases
        for row, word in zip(case.rows, case.analysed(case.capitals), strict=True)
        if row[FORM].istitle() and "PROPN" in (row[UPOS], *row[FEATS].split(";"))
    ]
    return markdown([*rows, ["names in capitals", f"{len(names):,} words", f"{fmean(names):.1%} of lemmas right"]])


def grounds_table(cases: list[Case]) -> str:
    rows = [["treebank", "unseen words", "whose lemma has a new first letter", "numbers that lose a digit"]]
    for case in cases:
        pairs = list(zip(case.rows, case.clean, strict=True))
        unseen = [(row, word) for row, word in pairs if row[FORM] not in case.analyzer.lexicon]
        fold = case.analyzer.manifest.inventory.casing.lower
        invented = sum(fold(word.lemma)[0] not in (fold(row[FORM])[0], fold(row[LEMMA])[0]) for row, word in unseen)
        lost = sum(bool((digits(row[FORM]) & digits(row[LEMMA])) - digits(word.lemma)) for row, word in pairs)
        rows.append([case.name, f"{len(unseen):,}", str(invented), str(lost)])
    return markdown(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Case, metavar="MODEL=GOLD")
    all_cases = parser.parse_args().cases
    print(retyped_table(all_cases), grounds_table(all_cases), sep="\n")

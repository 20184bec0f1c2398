"""Each row of ../shared/cases/typed.tsv, with models of real treebanks.

These take too long to train here. MORPH_ALLEN_RUNS names a folder with TREEBANK/seed-1 for each, as a sweep leaves it.
"""

import csv
import os
import re
import unicodedata
from pathlib import Path

import pytest
from support import ROOT

import morph_allen

CASES = ROOT.parent / "shared" / "cases" / "typed.tsv"
TREEBANKS = {"en": "en_ewt", "fr": "fr_sequoia", "tr": "tr_imst", "ar": "ar_pud", "ru": "ru_pud"}
ROWS = (
    list(csv.DictReader(CASES.open(encoding="utf-8"), delimiter="\t", quoting=csv.QUOTE_NONE)) if CASES.exists() else []
)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['kind']}-{row['language']}")
def test_typed_text_gets_its_lemmas(row):
    if "MORPH_ALLEN_RUNS" not in os.environ:
        pytest.skip("MORPH_ALLEN_RUNS names no trained models")
    analyzer = morph_allen.load(Path(os.environ["MORPH_ALLEN_RUNS"], TREEBANKS[row["language"]], "seed-1"))
    text, expected = row["text"].replace("\\n", "\n"), row["lemmas"].split()
    found = lemmas(analyzer, text)
    assert [lemma == "‖" for lemma in found] == [lemma == "‖" for lemma in expected]
    # A small model may miss a hard word's ending, but never its stem, and not because of how it was typed.
    assert [lemma[:2].lower() for lemma in found] == [lemma[:2].lower() for lemma in expected]
    assert found == lemmas(analyzer, cleaned(text))


def lemmas(analyzer, text):
    return " ‖ ".join(" ".join(word.lemma for word in words) for words in analyzer.analyze_text(text)).split()


def cleaned(text):
    text = re.sub("[\xad\u0301\u0307\u064b-\u0652]|-\n", "", unicodedata.normalize("NFKC", text))
    return text.translate(str.maketrans("’“”ș", '\'""ş'))

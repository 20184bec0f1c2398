"""Files that are split differently are scored as UD's own udeval scores them."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from udtools import udeval

from morph_allen import InputError
from morph_allen.corpus import conllu
from morph_allen.files.reading import Block
from morph_allen.morphology.schemes import UD
from morph_allen.scoring.comparison import stretches
from morph_allen.scoring.metrics import Scorer

TEXT = "abaabbab"
NAMES = {"tokens_f1": "Tokens", "sentences_f1": "Sentences", "words_f1": "Words", "lemma_accuracy": "Lemmas"}
NAMES |= {"upos_accuracy": "UPOS", "xpos_accuracy": "XPOS", "ufeats_accuracy": "UFeats", "alltags_accuracy": "AllTags"}
TAGS = st.tuples(*map(st.sampled_from, ("xy", "NV", "nv", ["Case=Nom", "Case=Acc|Typo=Yes", "Case=Acc"])))


@st.composite
def files(draw):
    lines, token, count = [], "", 0
    for position, letter in enumerate(TEXT, 1):
        token += letter
        end = "sentence" if position == len(TEXT) else draw(st.sampled_from([None, "token", "token", "sentence"]))
        if end:
            words = draw(st.just([token]) | st.lists(st.sampled_from(["a", "B", "ab"]), min_size=2, max_size=3))
            if len(words) > 1:
                lines.append(f"{count + 1}-{count + len(words)}\t{token}" + "\t_" * 8)
            for word in words:
                count += 1
                lines.append("\t".join([str(count), word, *draw(TAGS), str(count - 1), "dep", "_", "_"]))
            token = ""
        if end == "sentence":
            lines, count = [*lines, ""], 0
    return "\n".join(lines) + "\n"


def scores(gold, predicted):
    scorer = Scorer(UD)
    for stretch in stretches(*(conllu.parse(Block("in", 1, 0, text)) for text in (gold, predicted)), "gold", "found"):
        scorer.add(stretch)
    return scorer.scores()


@given(files(), files())
def test_every_figure_is_udevals(gold, predicted):
    expected = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "in", {}) for text in (gold, predicted)))
    found = scores(gold, predicted)
    assert {name: found[name] for name in NAMES} == {name: 100 * expected[own].f1 for name, own in NAMES.items()}


@pytest.mark.parametrize(("forms", "message"), [(["ab", "x"], "the text differs"), (["ab"], "found ends before")])
def test_another_text_is_refused(forms, message):
    gold, predicted = ("".join(f"1\t{form}\ta\tX" + "\t_" * 6 + "\n\n" for form in own) for own in (["abc"], forms))
    with pytest.raises(InputError, match=message):
        scores(gold, predicted)

import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, DEV, TEST, run, shared

from morph_allen import InputError
from morph_allen.corpus.sentence import Sentence
from morph_allen.morphology.schemes import UD, UNIMORPH
from morph_allen.scoring.alignment import same_words
from morph_allen.scoring.comparison import score_files
from morph_allen.scoring.metrics import Scorer

ANALYSES = st.tuples(
    st.text("ab", min_size=1, max_size=3), st.just("_"), st.sampled_from(["V", "N", "N;PL", "PL;N;N", "V;PL"])
)


def scores(pairs, scheme=UNIMORPH, **options):
    sentences = [Sentence.of_forms("x" * len(pairs)) for _ in range(2)]
    for side, sentence in enumerate(sentences):
        for row, pair in zip(sentence.words, pairs, strict=True):
            row[2], row[3], row[5] = pair[side]
    scorer = Scorer(scheme, **options)
    scorer.add(same_words(*sentences))
    return scorer.scores()


def test_the_shared_tasks_sample():
    found = json.loads(
        run("score", shared("scoring/sample-gold.conllu"), shared("scoring/sample-output.conllu"), "--json").stdout
    )
    expected = {"lemma_accuracy": 80.0, "lemma_levenshtein": 0.53, "bundle_accuracy": 93.33, "feature_f1": 98.7}
    assert found == pytest.approx(expected, abs=0.005)


def test_ud_follows_conll_2018():
    found = scores(
        [
            (("_", "NOUN", "Case=Nom|Number[psor]=Sing"), ("any", "NOUN", "Case=Nom")),
            (("go", "VERB", "Tense=Past"), ("Go", "AUX", "Tense=Past")),
        ],
        UD,
    )
    assert [found[f"{name}_accuracy"] for name in ("lemma", "upos", "ufeats", "bundle")] == [50, 50, 100, 0]


@given(st.lists(st.tuples(ANALYSES, ANALYSES), min_size=1, max_size=8))
def test_the_metrics_keep_their_identities(pairs):
    found = scores(pairs)
    assert found == scores([pair[::-1] for pair in pairs]) == scores(pairs[::-1])
    assert found == pytest.approx(scores(pairs * 2))
    assert list(scores([(gold, gold) for gold, _ in pairs]).values()) == [100, 0, 100, 100]
    assert found["lemma_levenshtein"] >= 1 - found["lemma_accuracy"] / 100 - 1e-9
    assert (found["bundle_accuracy"] == 100) == (found["feature_f1"] == 100)


def test_files_that_do_not_match_are_refused():
    with pytest.raises(InputError, match="test.conllu:1: the text differs from that at .*dev.conllu:1"):
        score_files(DEV, TEST)
    with pytest.raises(InputError, match="no sentences"):
        score_files(DEV, CASES / "empty.conllu")


def test_a_measure_that_compares_nothing_is_left_out():
    own_features = scores([(("a", "NOUN", "NOMB.=s"), ("a", "NOUN", "NOMB.=p"))], UD)
    assert "ufeats_accuracy" not in own_features and own_features["bundle_accuracy"] == 0
    only_upos = scores([(("_", "NOUN", "_"), ("a", "NOUN", "Case=Nom"))], UD)
    assert not {"lemma_accuracy", "ufeats_accuracy", "xpos_accuracy"} & only_upos.keys()
    assert scores([(("a", "_", "_"), ("a", "_", "_"))]).keys() == {"lemma_accuracy", "lemma_levenshtein"}


def test_lemmas_in_another_normal_form_are_right_and_noted(tmp_path):
    (tmp_path / "nfd.conllu").write_text(unicodedata.normalize("NFD", Path(DEV).read_text("utf-8")), "utf-8")
    result = run("score", tmp_path / "nfd.conllu", DEV, "--json")
    assert json.loads(result.stdout)["lemma_accuracy"] == 100 and "normalisation" in result.stderr

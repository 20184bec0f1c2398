"""What the user gives narrows the model's choice, and buys no confidence."""

import json

import pytest
from support import run, word_rows

import morph_allen


def kept(model, *cells, options=()):
    line = "\t".join(["1", "kitabı", *cells, *"____"]) + "\n"
    return run("annotate", model, "--keep-existing", *options, stdin=line).stdout


def with_lexicon(model, tmp_path, entry):
    (tmp_path / "own.tsv").write_text(entry, "utf-8")
    return morph_allen.load(model, lexicon=tmp_path / "own.tsv").analyze(["Çocuklar", "kitabı", "okudu"])[1]


@pytest.mark.parametrize("fixture", ["model", "multi_team"])
@pytest.mark.parametrize("listed", ["N;ACC", "N;DAT"])
def test_listed_features_narrow_the_models_bundles(fixture, listed, request, tmp_path):
    model = request.getfixturevalue(fixture)
    word = with_lexicon(model, tmp_path, f"kitabı\t{listed}\tkitap\n")
    assert set(word.features) > set(listed.split(";"))
    assert "\t".join(word.features) in morph_allen.load(model).manifest.inventory.bundles


def test_a_listed_bundle_that_the_model_never_saw_keeps_what_can_stand_beside_it(model, tmp_path):
    word = with_lexicon(model, tmp_path, "kitabı\tN;ACC;PST\tkitap\n")
    assert {"N", "ACC", "PST", "3"} <= set(word.features) and word.confidence < 0.1


def test_keep_existing_predicts_every_blank(model, ud_model):
    assert word_rows(kept(model, "kitap", "_", "_", "_"))[0][5].startswith("N;")
    assert word_rows(kept(ud_model, "kitap", "NOUN", "_", "_"))[0][4:6] == ["N", "Case=Acc|Number=Sing"]


@pytest.mark.parametrize(
    ("lemma", "feats", "is_right"),
    [("kitap", "N;3;ACC;SG", True), ("zorp", "N;3;ACC;SG", False), ("kitap", "ADV", False)],
)
def test_the_confidence_in_a_given_analysis_is_the_models_own(model, lemma, feats, is_right):
    (word,) = json.loads(kept(model, lemma, "_", "_", feats, options=["--output=jsonl"]))["words"]
    assert (word["lemma"], set(word["features"])) == (lemma, set(feats.split(";")))
    assert word["confidence"] > 0.3 if is_right else word["confidence"] < 0.2

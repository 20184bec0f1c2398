"""Whatever column holds the tags, and whatever is left blank, the model learns what is there."""

import unicodedata

import pytest
from support import DEV, TEST, TRAIN, blanking, forms_of, rewritten, run, to_ud, train, word_rows

import morph_allen
from morph_allen import InputError
from morph_allen.corpus import conllu
from morph_allen.scoring.comparison import score_files

LEARNING = {"recipe": "fast", "overrides": {"trainer.num_epochs": 4, "data_loader.min_batches": 30}}


def scores_of(model, gold, tmp_path):
    blank = rewritten(gold, tmp_path / "blank.conllu", blanking(2, 3, 4, 5))
    run("annotate", model, blank, "-o", tmp_path / "found.conllu")
    return score_files(gold, tmp_path / "found.conllu")


def mostly(path, target, change):
    """A copy of a corpus in which `change` is applied to two sentences of every three."""
    sentences = list(conllu.read(path))
    for row in (row for number, sentence in enumerate(sentences) if number % 3 for row in sentence.words):
        change(row)
    conllu.write(sentences, target)
    return target


def test_tags_in_xpos_alone_are_learned_and_scored(tmp_path):
    def to_xpos(row):
        row[4], row[5] = row[5], "_"

    model = train(tmp_path / "run", rewritten(TRAIN, tmp_path / "in.conllu", to_xpos), **LEARNING)
    scores = scores_of(model, rewritten(DEV, tmp_path / "dev.conllu", to_xpos), tmp_path)
    assert 80 < scores["xpos_accuracy"] < 100 and not {"bundle_accuracy", "upos_accuracy"} & scores.keys()
    row = word_rows(run("annotate", model, stdin="1\t.\t_\tU\tX\tF=1\t_\t_\t_\t_\n").stdout)[0]
    assert row[3:6] == ["U", "_", "F=1"]


def test_a_part_of_speech_beside_unimorph_bundles_is_learned(tmp_path):
    def add_upos(row):
        row[3] = "NOUN" if row[5].startswith("N;") else "X"

    model = train(tmp_path / "run", rewritten(TRAIN, tmp_path / "in.conllu", add_upos), **LEARNING)
    word = morph_allen.load(model).analyze(["Ben", "kitabı", "okudum"])[1]
    assert (word.upos, word.feats) == ("NOUN", "N;3;ACC;SG")


def test_sentences_with_lemmas_alone_cost_no_bundles(tmp_path):
    model = train(tmp_path / "run", mostly(TRAIN, tmp_path / "in.conllu", blanking(5)), **LEARNING)
    assert scores_of(model, DEV, tmp_path)["bundle_accuracy"] > 75


@pytest.mark.parametrize("blank", [(4, 5), (3, 4)])
def test_a_column_that_some_sentences_lack_is_not_learned_as_blank(tmp_path, blank):
    whole, dev = (rewritten(path, tmp_path / f"{n}.conllu", to_ud) for n, path in enumerate((TRAIN, DEV)))
    model = train(tmp_path / "run", mostly(whole, tmp_path / "in.conllu", blanking(*blank)), **LEARNING)
    assert scores_of(model, dev, tmp_path)["alltags_accuracy"] > 85


def test_one_composed_word_does_not_change_a_decomposed_treebank(tmp_path):
    def decompose(row):
        row[1], row[2] = (unicodedata.normalize("NFD", cell) for cell in row[1:3])

    path = tmp_path / "in.conllu"
    rewritten(DEV, path, decompose)
    path.write_text(path.read_text("utf-8") + "1\tçay\tçay\t_\t_\tN\t_\t_\t_\t_\n\n", "utf-8")
    analyzer = morph_allen.load(train(tmp_path / "run", path, dev=str(path), recipe="fast"))
    lemmas = "".join(word.lemma for words in analyzer.analyze_many(forms_of(TEST)) for word in words)
    assert unicodedata.is_normalized("NFD", lemmas) and not unicodedata.is_normalized("NFC", lemmas)


def test_a_treebank_without_its_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="most forms are _"):
        train(tmp_path / "run", rewritten(DEV, tmp_path / "in.conllu", blanking(1)))

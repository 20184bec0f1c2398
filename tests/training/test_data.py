import json

import pytest
from support import CASES, DEV, ENGLISH, TRAIN, blanking, forms_of, head, rewritten, run, to_ud, train, word_rows

import morph_allen
from morph_allen import InputError
from morph_allen.corpus import conllu
from morph_allen.dataset_readers.epoch_loader import EpochLoader
from morph_allen.dataset_readers.schedule import Schedule
from morph_allen.decoding.calibration import Calibration
from morph_allen.morphology.treebank import Example


def test_without_a_dev_file_no_sentence_goes_unused(tmp_path, capsys):
    path = head(TRAIN, 30, tmp_path / "in.conllu")
    analyzer = morph_allen.load(train(tmp_path / "run", path, recipe="fast", overrides={"trainer.num_epochs": 3}))
    assert "No dev file: holding out 3 sentences" in capsys.readouterr().err
    assert all(form in analyzer.lexicon for forms in forms_of(path) for form in forms)


def test_held_out_sentences_join_late_and_donors_leave():
    target, late, donor = (
        Example([name] * 5, [""] * 5, [name] * 5, treebank) for name, treebank in zip("tld", (0, 0, 1), strict=True)
    )
    plan = {"held_out": [late], "schedule": Schedule(num_epochs=4, steps_an_epoch=5, held_out_from=2)}
    loader = EpochLoader([target] * 10 + [donor] * 100, 20, donor_ratio=1.0, target_only_fraction=0.25, **plan)
    epochs = [list(loader) for _ in range(4)]
    assert {len(batches) for batches in epochs} == {len(loader)}
    seen = ["".join(sorted({e.forms[0] for batch in batches for e in batch["examples"]})) for batches in epochs]
    assert seen == ["dt", "dt", "dlt", "lt"]


@pytest.mark.parametrize(("blanked", "kept"), [(2, 5), (5, 2)])
def test_a_column_that_the_treebank_lacks_is_left_alone(tmp_path, blanked, kept):
    model = train(tmp_path / "run", rewritten(DEV, tmp_path / "in.conllu", blanking(blanked)), recipe="fast")
    row = word_rows(run("annotate", model, stdin="1\tevde\tL\t_\t_\tF\t_\t_\t_\t_\n").stdout)[0]
    assert row[blanked] in "LF" and row[kept] not in "LF"


def test_gaps_are_counted_and_stay_out_of_the_lexicon(tmp_path, capsys):
    analyzer = morph_allen.load(train(tmp_path / "run", CASES / "partial-annotation.conllu", recipe="fast"))
    assert "4 words (1 without a lemma, 1 without a bundle)" in capsys.readouterr().err
    assert "okudu" in analyzer.lexicon and "kitap" not in analyzer.lexicon


def test_odd_forms_can_be_trained_on(tmp_path):
    def annotate(row):
        row[2], row[5] = row[1] + "!", "N"

    path = rewritten(CASES / "keep-odd-forms.conllu", tmp_path / "in.conllu", annotate)
    words = morph_allen.load(train(tmp_path / "run", path, recipe="fast")).analyze(forms_of(path)[0])
    assert [word.lemma for word in words] == [row[2] for row in next(conllu.read(path)).words]


def test_each_treebank_keeps_its_conventions(tmp_path):
    def shout(row):
        row[2], row[5] = row[2].upper(), "X"

    donors = [rewritten(DEV, tmp_path / "loud.conllu", shout), head(ENGLISH, 5, tmp_path / "en.conllu")]
    model = train(tmp_path / "run", DEV, dev=DEV, donors=donors, recipe="fast", overrides={"trainer.num_epochs": 25})
    own, loud = (
        run("annotate", model, "--input=tokens", *more, stdin="Ben geldim").stdout for more in ([], ["--treebank=loud"])
    )
    assert word_rows(own)[0][2] == "ben" and "X" not in own and word_rows(loud)[0][2:6] == ["BEN", "_", "_", "X"]
    assert "Did you mean 'loud'" in run("annotate", model, "--treebank=lound", ok=False).stderr


def test_the_cap_applies_to_training_alone(tmp_path, capsys):
    train(tmp_path / "run", dev=DEV, recipe="fast", overrides={"max_words": 50, "export": False})
    said = capsys.readouterr().err
    assert "reads only the first 50 words" in said and "dev.conllu: 60 annotated sentences" in said


def test_the_language_is_stored_for_raw_text(tmp_path):
    path = head(ENGLISH, 5, tmp_path / "in.conllu")
    analyzer = morph_allen.load(train(tmp_path / "run", path, recipe="fast", language="en"))
    assert [word.form for word in analyzer.analyze_text("I can't")[0]] == ["I", "ca", "n't"]


def test_bad_data_is_refused_and_leaves_no_run(tmp_path):
    with pytest.raises(InputError, match="empty.conllu:1: the file has no sentences"):
        train(tmp_path / "run", CASES / "empty.conllu")
    with pytest.raises(InputError, match="clean.conllu:1: no word has a lemma or a tag"):
        train(tmp_path / "run", CASES / "clean.conllu")
    with pytest.raises(InputError, match="ud.conllu: its tags are Universal Dependencies, but .* UniMorph"):
        train(tmp_path / "run", donors=[rewritten(DEV, tmp_path / "ud.conllu", to_ud)])
    assert not (tmp_path / "run").exists()


def test_words_that_are_held_out_for_good_are_unknown(tmp_path):
    path = tmp_path / "in.conllu"
    path.write_text("".join(f"1\tword{n}\tlemma{n}\t_\t_\tN\t_\t_\t_\t_\n\n" for n in range(20)))
    inventory = morph_allen.load(train(tmp_path / "run", path, recipe="multi_team_small")).manifest.inventory
    assert len(inventory.words) == inventory.num_trained_lemmas == 18


def test_a_single_epoch_without_a_dev_file_is_validated_and_calibrated(tmp_path):
    analyzer = morph_allen.load(train(tmp_path, recipe="fast"))
    assert "best_validation_lemma_accuracy" in json.loads((tmp_path / "metrics.json").read_text())
    assert analyzer.manifest.calibration != Calibration()

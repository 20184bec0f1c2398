import json
import os
import random
from statistics import fmean

import pytest
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor
from support import CASES, DEV, TEST, TRAIN, assert_same_analyses, forms_of, rewritten, run, train

import morph_allen
import morph_allen.plugin
from morph_allen.corpus import conllu
from morph_allen.network.onnx_network import OnnxNetwork
from morph_allen.scoring.metrics import TITLES


def dev_scores(run_folder):
    metrics = json.loads((run_folder / "metrics.json").read_text())
    return {name: metrics[f"best_validation_{name}"] for name in TITLES if f"best_validation_{name}" in metrics}


def test_multi_team_overfits_and_scores_the_same_after_loading(multi_team):
    trained = dev_scores(multi_team)
    assert trained["lemma_accuracy"] == trained["bundle_accuracy"] == 100
    assert evaluate_from_archive(multi_team, str(multi_team.parent / "dozen.conllu")).items() >= trained.items()


def test_default_generalises(model):
    assert dev_scores(model)["lemma_accuracy"] > 95 and dev_scores(model)["bundle_accuracy"] > 90


def test_onnx_and_torch_give_the_same_analyses(model, analyzer):
    assert isinstance(analyzer.network, OnnxNetwork)
    sentences = forms_of(TEST) + forms_of(CASES / "copy-unseen.conllu") + [["a"], ["ev"] * 300]
    assert_same_analyses(
        analyzer.analyze_many(sentences), load_archive(model).model.eval().analyzer.analyze_many(sentences)
    )


def test_evaluate_agrees_with_annotate_then_score_and_with_training(model, tmp_path):
    run(
        "evaluate",
        model / "model.tar.gz",
        DEV,
        "--output-file",
        "m.json",
        "--batch-size",
        7,
        program="allennlp",
        cwd=tmp_path,
    )
    run("annotate", model, DEV, "-o", tmp_path / "out.conllu")
    scored = json.loads(run("score", DEV, tmp_path / "out.conllu", "--json").stdout)
    assert json.loads((tmp_path / "m.json").read_text()).items() >= scored.items()
    assert scored == dev_scores(model)


def test_predict_writes_conllu_even_over_its_input(model, tmp_path):
    path = tmp_path / "in.conllu"
    path.write_bytes(
        (CASES / "keep-structure.conllu").read_bytes() + b"\n" + (CASES / "same-bom-crlf.conllu").read_bytes()
    )
    expected = run("annotate", model, path).stdout
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run(
        "predict",
        model / "model.tar.gz",
        path,
        "--use-dataset-reader",
        "--output-file",
        path,
        program="allennlp",
        env=ascii_locale,
    )
    assert path.read_bytes().decode() == expected


def test_predict_takes_json_lines_and_names_a_bad_one(model, tmp_path):
    lines = '{"sentence": "Ben geldim."}\n\n{"tokens": ["Ben", "geldim", "."]}\n'
    first, second = map(json.loads, run("predict", model, "-", program="allennlp", stdin=lines).stdout.splitlines())
    assert first == second and first["words"][1]["lemma"] == "gel"
    (tmp_path / "out").write_text("old")
    failed = run(
        "predict", model, "-", "--output-file", tmp_path / "out", program="allennlp", stdin=lines + "{}", ok=False
    )
    assert failed.stderr.startswith("-:4: expected an object") and (tmp_path / "out").read_text() == "old"


def test_a_users_own_modules_are_not_run(model, tmp_path):
    for name in ("lm", "generation", "modules", "models"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    run("predict", model, "-", program="allennlp", stdin='{"tokens": ["Ben"]}', cwd=tmp_path)
    assert not (tmp_path / "ran").exists()


def test_the_predictor_in_python(ud_model):
    word = Predictor.from_path(ud_model).predict_json({"tokens": ["Ben", "kitabı", "okudum"]})["words"][1]
    assert word | {"confidence": 1} == {
        "form": "kitabı",
        "lemma": "kitap",
        "features": ["Case=Acc", "Number=Sing"],
        "upos": "NOUN",
        "xpos": "N",
        "confidence": 1,
    }


def test_evaluating_on_an_empty_file_is_refused(model):
    with pytest.raises(morph_allen.InputError, match="no sentences"):
        evaluate_from_archive(model, str(CASES / "empty.conllu"))


def test_a_trained_model_is_calibrated(tmp_path):
    """A third of the bundles are made wrong at random, which no model can learn. It must know how often it is right."""
    chance = random.Random(0)

    def spoil(row):
        if chance.random() < 1 / 3:
            row[5] = chance.choice(["N", "V", "ADJ", "ADV"])

    paths = [rewritten(path, tmp_path / f"{n}.conllu", spoil) for n, path in enumerate((TRAIN, DEV, TEST))]
    # So much smoothing leaves the decoder's own probabilities far too low.
    overrides = {"model.tag_decoder.label_smoothing": 0.7, "trainer.num_epochs": 3, "data_loader.min_batches": 40}
    analyzer = morph_allen.load(train(tmp_path / "run", paths[0], dev=paths[1], recipe="fast", overrides=overrides))
    rows = [row for sentence in conllu.read(paths[2]) for row in sentence.words]
    words = [word for words in analyzer.analyze_many(forms_of(paths[2])) for word in words]
    right = [
        (w.lemma, set(w.feats.split(";"))) == (r[2], set(r[5].split(";"))) for w, r in zip(words, rows, strict=True)
    ]
    assert fmean(word.confidence for word in words) == pytest.approx(fmean(right), abs=0.08)

import json
import os
import re
import shutil

from support import DEV, ROOT, run, train

import morph_allen

GIVEN = os.environ | {"TRAIN_PATH": DEV}


def allennlp(*arguments, **options):
    return run(*arguments, program="allennlp", env=GIVEN, **options)


def test_find_lr_draws_its_plot_beside_the_users_files(tmp_path):
    (tmp_path / "notes").write_text("mine")
    allennlp("find-lr", "fast", "-s", tmp_path, "--num-batches=12", "--force", "-o", '{"stages": {}}')
    assert (tmp_path / "lr-losses.png").read_bytes().startswith(b"\x89PNG") and (tmp_path / "notes").exists()


def test_build_vocab_gives_a_vocabulary_that_training_takes(tmp_path):
    built = allennlp("build-vocab", "fast", tmp_path / "v.tar.gz", "-o", '{"vocabulary.max_vocab_size": 5}')
    model = train(tmp_path / "run", DEV, recipe="fast", overrides={"vocabulary": json.loads(built.stdout)})
    assert 3 <= len(morph_allen.load(model).manifest.inventory.words) <= 5


def test_evaluate_writes_its_predictions_but_not_over_its_input(model, tmp_path):
    allennlp("evaluate", model, DEV, "--predictions-output-file", tmp_path / "out")
    batch = json.loads((tmp_path / "out").read_text())
    assert [word["form"] for word in batch["words"][0]] == batch["sentences"][0]
    copy = shutil.copy(DEV, tmp_path)
    assert "would overwrite" in allennlp("evaluate", model, copy, "--predictions-output-file", copy, ok=False).stderr


def test_predict_hands_an_id_back(model):
    assert json.loads(allennlp("predict", model, "-", stdin='{"id": 7, "sentence": "Ben geldim."}').stdout)["id"] == 7


def test_the_patched_framework_knows_nothing_of_ours():
    patches = sorted((ROOT / "patches").glob("*.patch"))
    assert patches and [path.name for path in patches if re.search(r"morph[_-]allen", path.read_text())] == []

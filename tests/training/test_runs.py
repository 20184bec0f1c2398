import errno
import json
import os
import signal
import subprocess
import time

import pytest
import torch
from support import BIN, CASES, DEV, FEW_STEPS, run, train

import morph_allen
from morph_allen import InputError
from morph_allen.training import trainer

OVERRIDES = FEW_STEPS | {"trainer.num_epochs": 12, "data_loader.min_batches": 4, "export": False}
OPTIONS = {"path": DEV, "recipe": "fast", "seed": 7, "overrides": OVERRIDES}


def outcome(folder):
    weights = torch.load(folder / "best.th")
    history = json.loads((folder / "metrics.json").read_text())["history"]
    return {name: tensor.tolist() for name, tensor in weights.items()}, history, (folder / "morph.json").read_bytes()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return outcome(train(tmp_path_factory.mktemp("unbroken"), **OPTIONS))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_goes_on_to_the_same_model(tmp_path, unbroken, stop, capsys):
    command = [
        BIN / "morph-allen",
        "train",
        DEV,
        "--recipe=fast",
        "--seed=7",
        "--overrides",
        json.dumps(OVERRIDES),
        "-o",
        tmp_path,
    ]
    environment = os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    reset = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment, preexec_fn=reset) as process:
        while process.poll() is None and not (tmp_path / "unfinished" / "checkpoint.th").exists():
            time.sleep(0.01)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode and not list(tmp_path.rglob("model.tar.gz"))
    with pytest.raises(InputError, match="unfinished run with other settings"):
        train(tmp_path, **OPTIONS | {"seed": 8})
    assert outcome(train(tmp_path, **OPTIONS)) == unbroken
    assert "Going on after epoch" in capsys.readouterr().err


@pytest.mark.parametrize("saves", [5, 16, 20])
def test_a_full_disk_loses_nothing(tmp_path, unbroken, monkeypatch, saves):
    save, left = trainer._save, iter(range(saves))

    def save_until_full(state, path):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        save(state, path)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(trainer, "_save", save_until_full)
        train(tmp_path, **OPTIONS)
    assert not (tmp_path / "model.tar.gz").exists()
    assert outcome(train(tmp_path, **OPTIONS)) == unbroken


def test_another_seed_gives_another_model(tmp_path, unbroken):
    assert outcome(train(tmp_path, **OPTIONS | {"seed": 8}))[0] != unbroken[0]


def test_a_finished_run_is_replaced_only_when_asked_and_only_by_a_finished_one(tmp_path):
    archive = train(tmp_path, DEV, recipe="fast") / "model.tar.gz"
    before = archive.read_bytes()
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds a finished run"):
        train(tmp_path, DEV)
    failed = run(
        "train",
        "default",
        "-s",
        tmp_path,
        "--force",
        program="allennlp",
        ok=False,
        env=os.environ | {"TRAIN_PATH": str(CASES / "refuse-spaces.conllu")},
    )
    assert failed.stderr.count("\n") == 1 and "refuse-spaces.conllu:4: expected 10" in failed.stderr
    assert archive.read_bytes() == before
    train(tmp_path, DEV, recipe="fast", seed=2, force=True)
    assert archive.read_bytes() != before and (tmp_path / "notes.txt").read_text() == "mine"
    assert (tmp_path / "learning_curves.png").read_bytes().startswith(b"\x89PNG")


def test_two_processes_train_one_model(tmp_path):
    said = run("train", DEV, "--dev", DEV, "--recipe=fast", "--processes=2", "--epochs=2", "-o", tmp_path).stderr
    assert (tmp_path / "out_worker1.log").exists() and "lemma accuracy" in said
    assert morph_allen.load(tmp_path).analyze(["Ben", "geldim", "."])[0].lemma == "ben"

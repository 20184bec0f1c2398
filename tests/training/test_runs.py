import errno
import json
import logging
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
import torch
from embedding_files import write_transformer
from support import BIN, CASES, DEV, FEW_STEPS, head, run, train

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
        while process.poll() is None and not (tmp_path / "unfinished" / "model" / "checkpoint.th").exists():
            time.sleep(0.01)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode and not list(tmp_path.rglob("model.tar.gz"))
    with pytest.raises(InputError, match="unfinished run with other settings"):
        train(tmp_path, **OPTIONS | {"seed": 8})
    assert outcome(train(tmp_path, **OPTIONS)) == unbroken
    assert "Going on after epoch" in capsys.readouterr().err


@pytest.mark.parametrize("saves", [5, 16, 18])
def test_a_full_disk_loses_nothing(tmp_path, unbroken, monkeypatch, saves):
    save, left = trainer.save_whole, iter(range(saves))

    def save_until_full(state, path):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        save(state, path)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(trainer, "save_whole", save_until_full)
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
    said = run(
        "train",
        DEV,
        "--dev",
        DEV,
        "--recipe=fast",
        "--processes=2",
        "--epochs=2",
        '--overrides={"stages.splitter.length.steps": 1}',
        "-o",
        tmp_path,
    ).stderr
    assert (tmp_path / "out_worker1.log").exists() and "lemma accuracy" in said
    assert morph_allen.load(tmp_path).analyze(["Ben", "geldim", "."])[0].lemma == "ben"


@pytest.mark.parametrize("name", ["meta.json", "metrics.json", "vocabulary/tokens.txt", "unfinished/config.json"])
def test_a_files_name_is_no_proof_that_we_wrote_it(tmp_path, name):
    for own in (tmp_path / "meta.json", tmp_path / name)[name.startswith("unfinished") :]:
        own.parent.mkdir(exist_ok=True)
        own.write_text("mine")
    with pytest.raises(InputError, match="--force|needs this name"):
        train(tmp_path, DEV, recipe="fast")
    assert {path.read_text() for path in tmp_path.rglob("*") if path.is_file()} == {"mine"}


def test_the_lock_is_not_deleted_while_it_is_held(tmp_path, monkeypatch):
    """Windows would refuse that."""
    unlink = os.unlink

    def unlink_as_windows_does(path, **options):
        is_open = any(os.path.realpath(path) == file.path for file in psutil.Process().open_files())
        if is_open and str(path).endswith(".lock"):
            raise PermissionError(path)
        unlink(path, **options)

    monkeypatch.setattr(os, "unlink", unlink_as_windows_does)
    assert not (train(tmp_path, DEV, recipe="fast") / "unfinished").exists()


def with_a_gpu(works, *arguments):
    """Runs our command where torch counts one card."""
    code = "import sys, torch, morph_allen.commands; torch.cuda.device_count = lambda: 1\n"
    if works:
        code += "ones = torch.ones; torch.ones = lambda *size, device=None, **more: ones(*size, **more)\n"
    code += "morph_allen.commands.main(sys.argv[1:])"
    return run("-c", code, *arguments, program=sys.executable, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})


def test_a_gpu_that_cannot_start_means_the_cpu_and_one_line(tmp_path):
    said = with_a_gpu(False, "train", DEV, "--recipe=fast", "--overrides", json.dumps(FEW_STEPS), "-o", tmp_path).stderr
    assert said.count("Using the CPU, because") == 1


def test_more_processes_than_gpus_train_on_the_cpu(tmp_path):
    options = ["--recipe=accurate", "--transformer", write_transformer(tmp_path / "bert"), "--processes=2"]
    with_a_gpu(
        True, "train", head(DEV, 12, tmp_path / "in"), *options, "--overrides", json.dumps(FEW_STEPS), "-o", tmp_path
    )
    assert not json.loads((tmp_path / "config.json").read_text())["trainer"]["use_amp"]


def test_a_notebook_trains_and_keeps_its_own_logging(tmp_path):
    handlers, hook = logging.getLogger().handlers.copy(), sys.excepthook
    analyzer = morph_allen.train(DEV, tmp_path, dev=DEV, recipe="fast", epochs=3)
    assert analyzer.analyze(["Ben", "geldim"])[0].lemma == "ben"
    assert (logging.getLogger().handlers, sys.excepthook) == (handlers, hook)
    assert "Beginning training" in (tmp_path / "out.log").read_text()

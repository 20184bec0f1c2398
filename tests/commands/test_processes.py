"""Workers, pipes, devices, and an Analyzer in another process."""

import os
import pickle
import select
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import BIN, CLEAN, TOY, TRAIN, assert_same_analyses, run, wait_until

import morph_allen


def test_a_dead_worker_is_one_error_and_no_output(tmp_path):
    (path := tmp_path / "large.conllu").write_bytes(Path(TRAIN).read_bytes() * 400)
    command = [BIN / "morph-allen", "annotate", TOY, path, "--threads=2", "-o", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: len(psutil.Process(process.pid).children()) == 2)
            psutil.Process(process.pid).children()[0].kill()
            _, said = process.communicate(timeout=20)
        finally:
            process.kill()
    assert process.returncode == 1 and said.count("\n") == 1 and "worker process died" in said
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("kind", "typed"),
    [("tokens", "Ben geldim\n"), ("conllu", "1\tgeldim" + "\t_" * 8 + "\n\n"), ("text", "Ben geldim.\n\n")],
)
def test_a_sentence_typed_into_a_pipe_is_answered_at_once(model, kind, typed):
    command = [BIN / "morph-allen", "annotate", model, "--input", kind, "--output=jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for _ in range(3):
            process.stdin.write(typed.encode())
            assert select.select([process.stdout], [], [], 20)[0] and b'"gel"' in process.stdout.readline()


def test_a_gpu_is_used_only_where_there_is_one():
    assert run("annotate", TOY, CLEAN, "--device=cpu").stdout == run("annotate", TOY, CLEAN).stdout
    no_gpu = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "'cuda' cannot be used" in run("annotate", TOY, CLEAN, "--device=cuda", env=no_gpu, ok=False).stderr


@pytest.mark.parametrize("fixture", ["model", "multi_team"])
def test_a_pickled_analyzer_needs_none_of_its_files(fixture, request, tmp_path):
    folder = shutil.copytree(request.getfixturevalue(fixture), tmp_path / "run")
    (folder / "own.tsv").write_text("Ben\t*\tme\n")
    analyzer = morph_allen.load(folder, lexicon=folder / "own.tsv")
    pickled = pickle.dumps(analyzer)
    shutil.rmtree(folder)
    words = pickle.loads(pickle.dumps(pickle.loads(pickled))).analyze(["Ben", "geldim"])
    assert words[0].lemma == "me"
    assert_same_analyses([words], [analyzer.analyze(["Ben", "geldim"])])


def test_a_spacy_pipeline_travels(tmp_path):
    shutil.copytree(TOY, tmp_path / "run")
    (tmp_path / "run" / "own.tsv").write_text("Ben\t*\tme\n")
    (tmp_path / "program.py").write_text("""
import multiprocessing, shutil, spacy
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    nlp = spacy.blank("tr")
    nlp.add_pipe("morph_allen", config={"model": "run", "lexicon": "run/own.tsv"})
    nlp.to_disk("saved")
    shutil.rmtree("run")
    print(*(doc[0].lemma_ for doc in spacy.load("saved").pipe(["Ben geldim"] * 2, n_process=2, batch_size=1)))
""")
    assert subprocess.check_output([sys.executable, "program.py"], cwd=tmp_path, text=True) == "me me\n"

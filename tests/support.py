"""Paths, tiny models and command runners that the tests share."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from filelock import FileLock

from morph_allen.corpus import conllu

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
CASES = FIXTURES / "cases"
TRAIN, DEV, TEST = (str(FIXTURES / f"tr_toy-um-{split}.conllu") for split in ("train", "dev", "test"))
ENGLISH = str(FIXTURES / "en_toy-um-train.conllu")
TOY = FIXTURES / "format-2"
# Training gives other weights on another processor. A test that rests on a close call needs these fixed ones.
STORED = FIXTURES / "format-3"
CLEAN = CASES / "clean.conllu"
BIN = Path(sys.executable).parent

FEW_STEPS = {"trainer.num_epochs": 1, "data_loader.min_batches": 1, "stages.splitter": None}


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is not here")
    return path


def train(out, path=TRAIN, overrides=None, **options):
    """Trains in this process, for a few steps and with no splitter, unless `overrides` says otherwise."""
    from morph_allen.training.job import Job

    overrides = FEW_STEPS | (overrides or {})
    if any(key.startswith("stages.splitter.") for key in overrides):
        del overrides["stages.splitter"]
    Job(path, out, overrides=overrides, **options).run()
    return out


def run(*arguments, program="morph-allen", stdin="", ok=True, **options):
    result = subprocess.run([BIN / program, *map(str, arguments)], input=stdin.encode(), capture_output=True, **options)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode(errors="replace")
    assert "Traceback" not in result.stderr, result.stderr
    assert (result.returncode == 0) == ok, result.stderr
    return result


def forms_of(path):
    return [sentence.forms for sentence in conllu.read(path)]


def word_rows(text):
    return [line.split("\t") for line in text.split("\n") if line.partition("\t")[0].isdigit()]


def head(path, count, target):
    conllu.write(list(conllu.read(path))[:count], target)
    return str(target)


def rewritten(path, target, change):
    """A copy of a corpus, with `change(row)` applied to each word."""
    sentences = list(conllu.read(path))
    for sentence in sentences:
        for row in sentence.words:
            change(row)
    conllu.write(sentences, target)
    return str(target)


def to_ud(row):
    part, *features = row[5].split(";")
    names = {"SG": "Number=Sing", "PL": "Number=Plur", "NOM": "Case=Nom", "ACC": "Case=Acc", "DAT": "Case=Dat"}
    names |= {
        "ESS": "Case=Loc",
        "ABL": "Case=Abl",
        "GEN": "Case=Gen",
        "PST": "Tense=Past",
        "PSS1S": "Number[psor]=Sing",
    }
    row[3:5] = (
        {"N": "NOUN", "V": "VERB", "PRO": "PRON", "_": "PUNCT"}.get(part, part),
        part.replace("_", "Punc").title(),
    )
    row[5] = "|".join(sorted((names[feature] for feature in features if feature in names), key=str.lower)) or "_"


def assert_same_analyses(first, second):
    first, second = ([word for words in sentences for word in words] for sentences in (first, second))
    assert [word[:6] for word in first] == [word[:6] for word in second]
    assert [word.confidence for word in first] == pytest.approx([word.confidence for word in second], abs=1e-4)


def blanking(*columns):
    def change(row):
        for column in columns:
            row[column] = "_"

    return change


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return found


@contextmanager
def serving(model, *options, **popen_options):
    """Yields the server's address and its process."""
    command = [BIN / "morph-allen", "serve", model, "--port=0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **popen_options) as process:
        try:
            yield re.search(r"http://\S+/", process.stderr.readline())[0], process
        finally:
            process.terminate()


def once(common, name, make):
    with FileLock(common / f"{name}.lock"):
        if not (common / name / "model.tar.gz").exists():
            make(common / name)
    return common / name


def with_a_tree(sentence):
    """UD's validator wants syntax too."""
    for position, row in enumerate(sentence.words):
        row[6:8] = ("1", "dep") if position else ("0", "root")
    return sentence


def validated(path):
    code = "import sys; from udtools.cli import main; sys.exit(main())"
    result = subprocess.run(
        [sys.executable, "-c", code, "--lang=tr", "--level=2", path], capture_output=True, text=True
    )
    return result.stderr.strip()

"""The slow checks of the limits: refusals under a cap, growth with the input, and the server under load."""

import argparse
import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import httpx
import psutil
from measuring import MORPH_ALLEN, ONE_THREAD, measure, serving

from morph_allen.corpus import conllu, limits
from morph_allen.corpus.sentence import Sentence

CLIENTS = 32


def refusals(args: argparse.Namespace, folder: Path) -> None:
    """Each input is 100 MB, and the command may have 1 GB of address space and 10 s of processor time."""
    word = "1\ta" + "\t_" * 8 + "\n"
    inputs = {
        "a line": ("conllu", "x"),
        "a line of tokens": ("tokens", "x "),
        "a word in raw text": ("text", "x"),
        "a sentence": ("conllu", word),
        "a sentence of tokens": ("tokens", "x " * (limits.SENTENCE_WORDS + 1) + "\n"),
    }
    for name, (kind, unit) in inputs.items():
        (folder / "in").write_text(unit * (10**8 // len(unit)))
        capped = [
            shutil.which("prlimit"),
            f"--as={2**30}",
            "--cpu=10",
            MORPH_ALLEN,
            "annotate",
            args.model,
            "--threads=1",
        ]
        cost = measure(*capped, folder / "in", "--input", kind, fails=True, **ONE_THREAD)
        assert "limit" in cost.messages and "Traceback" not in cost.messages, cost.messages
        print(f"too long {name}: refused in {cost.seconds:.1f} s and {cost.megabytes:.0f} MB")


def random_text(corpus: str) -> Callable[[int], str]:
    """Words are drawn at random, and one in ten is made up, so that the caches keep filling."""
    chance, forms = random.Random(0), [form for sentence in conllu.read(corpus) for form in sentence.forms]
    return lambda count: " ".join(
        w if chance.random() > 0.1 else chance.choice(forms)[:4] + w for w in chance.choices(forms, k=count)
    )


def growth(args: argparse.Namespace, folder: Path) -> None:
    words = random_text(args.corpus)
    inputs = {
        "characters in a word": ("tokens", limits.WORD_CHARACTERS, lambda size: "a" * size),
        "words in a sentence": ("tokens", limits.SENTENCE_WORDS, words),
        "words of raw text": ("text", args.words // 10, words),
    }
    for name, (kind, largest, make) in inputs.items():
        for size in (largest // 10, largest):
            (folder / "in").write_text(make(size), "utf-8")
            cost = measure(MORPH_ALLEN, "annotate", args.model, folder / "in", "--input", kind, "-o", folder / "out")
            print(f"{size:,} {name}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB", flush=True)


def scale(args: argparse.Namespace, folder: Path) -> None:
    """The same words as CoNLL-U and as raw text, on one core and on two."""
    words = random_text(args.corpus)
    lines = [words(20) for _ in range(args.words // 20)]
    (folder / "text").write_text(" ".join(lines), "utf-8")
    conllu.write((Sentence.of_forms(line.split()) for line in lines), folder / "conllu")
    for kind, threads in product(("conllu", "text"), (1, 2)):
        options = [f"--input={kind}", f"--threads={threads}", "-o", folder / "out"]
        cost = measure(MORPH_ALLEN, "annotate", args.model, folder / kind, *options)
        print(
            f"{kind} on {threads}: {args.words / cost.seconds:,.0f} words a second, {cost.megabytes:.0f} MB", flush=True
        )


def load(args: argparse.Namespace, folder: Path) -> None:
    lines = subprocess.check_output([MORPH_ALLEN, "annotate", args.model, args.corpus, "--output=jsonl"]).splitlines()
    expected = [json.loads(line)["words"] for line in lines]

    def ask_for_a_minute(seed: int) -> int:
        chance, count = random.Random(seed), 0
        with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
            while time.monotonic() < end:
                words = chance.choice(expected)
                answer = client.post("analyze", json={"tokens": [word["form"] for word in words]}).raise_for_status()
                for wanted, found in zip(words, answer.json()["words"], strict=True):
                    assert (
                        abs(found.pop("confidence") - wanted["confidence"]) < 2.1e-4 and found.items() <= wanted.items()
                    )
                count += 1
        return count

    with serving(args.model) as (url, pid), ThreadPoolExecutor(CLIENTS) as pool:
        before, end = psutil.Process(pid).memory_info().rss, time.monotonic() + 60
        answers = sum(pool.map(ask_for_a_minute, range(CLIENTS)))
        after = psutil.Process(pid).memory_info().rss
    print(
        f"{answers:,} answers to {CLIENTS} clients, all as annotate's; {before >> 20} MB before, {after >> 20} MB after"
    )


def vectors(args: argparse.Namespace, folder: Path) -> None:
    """Loads a text file of 2,000,000 x 300, which is 2,289 MB as a table. It needs 7 GB of disk."""
    chance = random.Random(0)
    rows = [" ".join(f"{chance.gauss(0, 0.1):.4f}" for _ in range(300)) for _ in range(1000)]
    with (folder / "large.vec").open("w") as file:
        file.write("2000000 300\n")
        file.writelines(f"w{number} {rows[number % 1000]} \n" for number in range(2_000_000))
    code = "import sys; from morph_allen.modules.token_embedders.word_vectors import WordVectors\n"
    code += "WordVectors(*sys.argv[1:])([['w7']])"
    for run in ("first", "later"):
        cost = measure(sys.executable, "-c", code, folder / run, folder / "large.vec", MORPH_ALLEN_CACHE=str(folder))
        print(f"{run} load: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    checks = {check.__name__: check for check in (refusals, growth, scale, load, vectors)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", help="a CoNLL-U file in the model's language")
    parser.add_argument("--only", choices=checks, nargs="+", default=list(checks))
    parser.add_argument("--words", type=int, default=10_000_000, help="the size of the largest input")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for check in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            checks[check](arguments, Path(scratch))

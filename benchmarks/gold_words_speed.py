"""Times and scores morph-allen beside UDPipe 1 and spaCy on gold words, and times an epoch of each recipe.

FOLDER holds the SIGMORPHON 2019 files. Models are trained once and kept in the output folder.
"""

import argparse
import json
import sys
import time
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

from measuring import ALLENNLP, MORPH_ALLEN, ONE_THREAD, measure

from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import BLANK, FEATS, XPOS
from morph_allen.experiments.table import markdown
from morph_allen.scoring.comparison import score_files

# The treebank to train on, and files of the same language that no system trains on.
LANGUAGES = {
    "Turkish": ("tr_imst", ["tr_imst-um-test*", "tr_imst-um-dev*", "tr_pud-um-*"]),
    "English": ("en_pud", ["en_gum-um-train*"]),
    "Finnish": ("fi_pud", ["fi_tdt-um-sample*", "fi_tdt-um-dev*", "fi_tdt-um-test*"]),
}
PEERS = {"udpipe": "UDPipe 1", "spacy": "spaCy"}
PEER_SCRIPT = Path(__file__).with_name("peers.py")


class Corpus:
    """Unannotated text, written as CoNLL-U."""

    def __init__(self, stem: Path, sentences: list) -> None:
        distinct = {tuple(sentence.forms): sentence.unannotated() for sentence in sentences}
        self.words, self.conllu = sum(map(len, distinct)), stem.with_suffix(".conllu")
        conllu.write(distinct.values(), self.conllu)


def files(folder: Path, patterns: list[str]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.rglob(pattern))]


def sentences(folder: Path, patterns: list[str]) -> list:
    return [sentence for path in files(folder, patterns) for sentence in conllu.read(path)]


def trained(system: str, treebank: str, args: argparse.Namespace) -> Path:
    model = args.out / f"{treebank}.{system}"
    train, dev = files(args.folder, [f"{treebank}-um-train*", f"{treebank}-um-dev*"])
    if system in PEERS and not model.exists():
        cost = measure(sys.executable, PEER_SCRIPT, "train", system, train, dev, model, **ONE_THREAD)
    elif system not in PEERS and not (model / "model.tar.gz").exists():
        cost = measure(
            MORPH_ALLEN, "train", train, "--dev", dev, "--recipe", system, "--seed=1", "-o", model, **ONE_THREAD
        )
    else:
        return model
    print(f"Trained {system} on {treebank} in {cost.seconds:.0f} s and {cost.megabytes:.0f} MB.", file=sys.stderr)
    return model


def annotating(system: str, model: Path, source: Path, target: Path) -> list:
    if system in PEERS:
        return [sys.executable, PEER_SCRIPT, "annotate", system, model, source, target]
    return [MORPH_ALLEN, "annotate", model, source, "-o", target, "--threads=1"]


def accuracy(system: str, model: Path, gold: Path, out: Path) -> str:
    conllu.write((sentence.unannotated() for sentence in conllu.read(gold)), out / "blank.conllu")
    measure(*annotating(system, model, out / "blank.conllu", out / "out.conllu"), **ONE_THREAD)
    predicted = list(conllu.read(out / "out.conllu"))
    for row in (row for sentence in predicted for row in sentence.words if system in PEERS):
        row[FEATS] = row[XPOS].replace("NONE", BLANK)
    conllu.write(predicted, out / "out.conllu")
    scores = score_files(gold, out / "out.conllu")
    return " / ".join(f"{scores[name]:.1f}" for name in ("lemma_accuracy", "bundle_accuracy", "feature_f1"))


def beside_peers(args: argparse.Namespace) -> str:
    rows = [["text", "system", "words a second", "x UDPipe", "with start-up", "start", "memory", "lemma / bundle / F1"]]
    for language, (treebank, patterns) in LANGUAGES.items():
        text = sentences(args.folder, patterns)
        large, small, rates = Corpus(args.out / "large", text), Corpus(args.out / "small", text[:1]), []
        models = {system: trained(system, treebank, args) for system in [*PEERS, "default", "fast"]}
        # The systems take turns, so that a slow spell of the machine does not fall on one of them.
        costs = defaultdict(list)
        for _, (system, model), corpus in product(range(args.repeats), models.items(), (small, large)):
            command = annotating(system, model, corpus.conllu, args.out / "out.conllu")
            costs[system, corpus].append(measure(*command, **ONE_THREAD))
        for system, model in models.items():
            start, whole = min(costs[system, small]), min(costs[system, large])
            rates.append(large.words / (whole.seconds - start.seconds))
            rows.append(
                [f"{language}, {large.words:,} words" * (len(rates) == 1), PEERS.get(system, f"`{system}`")]
                + [f"{rates[-1]:,.0f}", f"{rates[-1] / rates[0]:.2f}", f"{large.words / whole.seconds:,.0f}"]
                + [f"{start.seconds:.2f} s", f"{whole.megabytes:.0f} MB"]
                + [accuracy(system, model, *files(args.folder, [f"{treebank}-um-test*"]), args.out)]
            )
    return markdown(rows)


def epochs(args: argparse.Namespace) -> str:
    """One pass over lt_hse, which has 4,301 words."""
    (train,) = files(args.folder, ["lt_hse-um-train*"])
    fixture, started = Path(__file__).parent.parent / "fixtures" / "tr_toy-um-train.conllu", time.time()
    command = [ALLENNLP, "train", "default", "-s", args.out / "start", "--force", "-o", '{"trainer.num_epochs": 1}']
    measure(*command, TRAIN_PATH=str(fixture))
    line = next(
        line for line in (args.out / "start" / "out.log").read_text().split("\n") if line.endswith(" - Training")
    )
    first_step = datetime.strptime(line[:23], "%Y-%m-%d %H:%M:%S,%f").timestamp() - started
    print(f"`allennlp train` on a fixture takes its first step after {first_step:.1f} s.\n")
    rows = [["recipe", "an epoch", "whole command", "memory"]]
    for recipe in ("default", "fast", "accurate", "multi_team_small", "multi_team", "cbnu_lemmatizer", "cbnu_tagger"):
        run, overrides = args.out / f"epoch.{recipe}", '{"data_loader.min_batches": 1}'
        command = [
            MORPH_ALLEN,
            "train",
            train,
            "--dev",
            str(train).replace("-train.", "-dev."),
            "--recipe",
            recipe,
            "--epochs=1",
            "--overrides",
            overrides,
        ]
        cost = measure(*command, "-o", run, "--force", LEMMATIZER_PATH=str(args.out / "epoch.cbnu_lemmatizer"))
        hours, minutes, seconds = map(
            float, json.loads((run / "metrics.json").read_bytes())["training_duration"].split(":")
        )
        epoch = timedelta(hours=hours, minutes=minutes, seconds=seconds).total_seconds()
        rows.append([f"`{recipe}`", f"{epoch:.1f} s", f"{cost.seconds:.0f} s", f"{cost.megabytes:,.0f} MB"])
    return markdown(rows)


if __name__ == "__main__":
    parts = {"peers": beside_peers, "epochs": epochs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/speed"))
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for part in arguments.only:
        print(parts[part](arguments), flush=True)

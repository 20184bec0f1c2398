"""Times `default` from raw text beside UDPipe 1 with its tokenizer, and then each format and option.

Each argument is MODEL=UDPIPE_MODEL=TEXT. The systems take turns on one thread, and the median counts.
"""

import argparse
import csv
import gzip
import json
import sys
import tempfile
from pathlib import Path
from statistics import median
from xml.sax.saxutils import escape

from measuring import MORPH_ALLEN, ONE_THREAD, measure

from morph_allen.corpus import conllu
from morph_allen.experiments.table import markdown

PEER_SCRIPT = Path(__file__).with_name("peers.py")


def first_words(text: str, count: int) -> str:
    """Whole lines, with about so many words between spaces."""
    lines = []
    for line in text.splitlines(keepends=True):
        lines.append(line)
        if (count := count - len(line.split())) <= 0:
            break
    return "".join(lines)


def medians(commands: dict, repeats: int) -> dict:
    """Each command's seconds and megabytes."""
    rounds = [{key: measure(*command, **ONE_THREAD) for key, command in commands.items()} for _ in range(repeats)]
    return {key: [median(own[key][column] for own in rounds) for column in range(2)] for key in commands}


def words_in(path: Path) -> int:
    return sum(len(sentence.words) for sentence in conllu.read(path))


def beside_udpipe(cases: list[list[str]], folder: Path, repeats: int) -> str:
    rows = [["model", "words", "words a second", "UDPipe 1's", "ratio", "on the first 10,000", "start", "memory"]]
    for model, peer, path in cases:
        text, commands = gzip.decompress(Path(path).read_bytes()).decode(), {}
        for size in (1, 8_500, 85_000):
            (source := folder / f"{size}.txt").write_text(first_words(text, size), "utf-8")
            commands["ours", size] = [MORPH_ALLEN, "annotate", model, source, "--threads=1", "-o", folder / str(size)]
            commands["peer", size] = [sys.executable, PEER_SCRIPT, "annotate", "udpipe", peer, source, folder / "peer"]
        costs, words = medians(commands, repeats), words_in(folder / "85000")
        seconds = {(system, size): cost[0] - costs[system, 1][0] for (system, size), cost in costs.items()}
        rows.append(
            [Path(path).name.partition(".")[0], f"{words:,}"]
            + [f"{words / seconds[system, 85_000]:,.0f}" for system in ("ours", "peer")]
            + [f"{seconds['peer', size] / seconds['ours', size]:.2f}" for size in (85_000, 8_500)]
            + [f"{costs['ours', 1][0]:.2f} s", f"{costs['ours', 85_000][1]:.0f} MB"]
        )
    return markdown(rows)


def in_each_format(model: str, path: str, folder: Path) -> dict[str, list]:
    """Writes the same text in each format, and returns the arguments that are timed."""
    (folder / "in.txt").write_text(first_words(gzip.decompress(Path(path).read_bytes()).decode(), 85_000), "utf-8")
    measure(MORPH_ALLEN, "annotate", model, folder / "in.txt", "-o", folder / "full.conllu")
    sentences = list(conllu.read(folder / "full.conllu"))
    conllu.write((sentence.unannotated() for sentence in sentences), folder / "in.conllu")
    texts = [" ".join(own.comment("text") for own in sentences[at : at + 5]) for at in range(0, len(sentences), 5)]
    marked = "".join("<s>\n" + "".join(f"{escape(form)}\n" for form in own.forms) + "</s>\n" for own in sentences)
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    contents = {
        "in.vrt": marked,
        "in.jsonl": "".join(json.dumps({"text": text}) + "\n" for text in texts),
        "in.xml": "<d>" + "".join(f"<p>{escape(text)}</p>\n" for text in texts) + "</d>",
        "w.xml": "<d>"
        + "".join(f"<s><w>{'</w> <w>'.join(map(escape, own.forms))}</w></s>\n" for own in sentences)
        + "</d>",
        "lexicon.tsv": "".join(f"{own.forms[0]}\t*\tx\n" for own in sentences[:1000]),
    }
    for name, content in contents.items():
        (folder / name).write_text(content, "utf-8")
    plain = folder / "in.conllu"
    inputs = {"CoNLL-U": "in.conllu", "text": "in.txt", "vertical": "in.vrt", "XML, running text": "in.xml"}
    inputs |= {"XML with `<w>`": "w.xml", "CSV": "in.csv", "JSON lines": "in.jsonl"}
    return {
        **{f"from {title}": [folder / name] for title, name in inputs.items()},
        **{f"`--output {name}`": [plain, f"--output={name}"] for name in ("jsonl", "csv", "vertical", "xml")},
        "`--top 3`": [plain, "--top=3"],
        "`--keep-existing`": [folder / "full.conllu", "--keep-existing"],
        "`--lexicon`": [plain, "--lexicon", folder / "lexicon.tsv"],
    }


def formats(case: list[str], folder: Path, repeats: int) -> str:
    model, _, path = case
    annotate = [MORPH_ALLEN, "annotate", model, "--threads=1", "-o", folder / "out"]
    costs = medians({key: annotate + own for key, own in in_each_format(model, path, folder).items()}, repeats)
    words, plain = words_in(folder / "in.conllu"), costs["from CoNLL-U"][0]
    rows = [[key, f"{words / own:,.0f}", f"{plain / own:.0%}", f"{size:.0f} MB"] for key, (own, size) in costs.items()]
    return markdown([[f"on {words:,} words, with the start", "words a second", "of plain `annotate`", "memory"], *rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=lambda own: own.split("="), metavar="MODEL=UDPIPE_MODEL=TEXT.gz")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(beside_udpipe(args.cases, Path(scratch), args.repeats), flush=True)
        print(formats(args.cases[0], Path(scratch), args.repeats))

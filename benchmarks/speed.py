"""Times models beside a peer, and the first of them through every interface.

Each case is MODEL=PEER_MODEL=INPUT. INPUT is text or CoNLL-U, in gzip. PEER_MODEL is UDPipe's file or Stanza's
folder, as peers.py trains them. Everything runs on one thread but the server, and the median counts.
"""

import argparse
import gzip
import sys
import tempfile
from pathlib import Path

from interfaces import interfaces, words_in
from measuring import MORPH_ALLEN, medians

from morph_allen.corpus import conllu
from morph_allen.experiments.table import markdown
from morph_allen.network.batching import chunks

PEER_SCRIPT = Path(__file__).with_name("peers.py")
ONE_LINE, FIRST, MOST = 1, 10_000, 100_000
# Text has about so many stretches between spaces for each word, since punctuation leans on words.
SPACED_SHARE = 0.85


def first_words(path: str, count: int, stem: Path) -> Path:
    """Writes the file's first lines or sentences, with about so many words."""
    if ".conllu" in path:
        sentences = next(chunks(conllu.read(path), count, lambda own: len(own.words)))
        conllu.write((own.unannotated() for own in sentences), target := stem.with_suffix(".conllu"))
        return target
    lines = gzip.decompress(Path(path).read_bytes()).decode().splitlines(keepends=True)
    first = next(chunks(lines, round(count * SPACED_SHARE), lambda line: len(line.split()) or 1e-9))
    (target := stem.with_suffix(".txt")).write_text("".join(first), "utf-8")
    return target


def beside_peer(model: str, peer_model: str, path: str, folder: Path, repeats: int) -> list[str]:
    peer, commands = "stanza" if Path(peer_model).is_dir() else "udpipe", {}
    for size in (ONE_LINE, FIRST, MOST):
        source = first_words(path, size, folder / str(size))
        commands["ours", size] = [MORPH_ALLEN, "annotate", model, source, "--threads=1", "-o", folder / f"out{size}"]
        commands[peer, size] = [sys.executable, PEER_SCRIPT, "annotate", peer, peer_model, source, folder / "peer"]
    if (folder / f"{FIRST}{source.suffix}").read_bytes() == source.read_bytes():
        commands = {key: command for key, command in commands.items() if key[1] != FIRST}
    costs, words = medians(commands, repeats), words_in(folder / f"out{MOST}")
    seconds = {(system, size): cost.seconds - costs[system, ONE_LINE].seconds for (system, size), cost in costs.items()}
    return [
        Path(model).name,
        "text" if source.suffix == ".txt" else "CoNLL-U",
        f"{words:,}",
        *(f"{words / seconds[system, MOST]:,.0f}" for system in ("ours", peer)),
        *(
            f"{seconds[peer, size] / seconds['ours', size]:.2f}" if (peer, size) in seconds else ""
            for size in (MOST, FIRST)
        ),
        f"{costs['ours', ONE_LINE].seconds:.2f} s",
        f"{costs['ours', MOST].megabytes:,.0f} MB",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=lambda own: own.split("="), metavar="MODEL=PEER_MODEL=INPUT")
    parser.add_argument("--only", choices=["peers", "interfaces"])
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.only != "interfaces":
            titles = ["model", "from", "words", "words a second", "the peer's", "ratio", "on the first 10,000"]
            rows = [beside_peer(*case, Path(scratch), args.repeats) for case in args.cases]
            print(markdown([[*titles, "start", "memory"], *rows]), flush=True)
        if args.only != "peers":
            model, _, path = args.cases[0]
            texts = [first_words(path, size, Path(scratch, f"text{size}")) for size in (ONE_LINE, MOST // 2)]
            print(interfaces(model, *texts, args.repeats))

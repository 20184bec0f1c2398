"""Feeds damaged files to our readers. Anything but a result or an InputError is a finding, and its file is kept."""

import argparse
import gzip
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import morph_allen
from morph_allen.annotating.formats.interface import Options, Source
from morph_allen.annotating.pipeline import Output, Pipeline
from morph_allen.archive import members
from morph_allen.corpus import conllu
from morph_allen.corpus.word_table import read_treebank
from morph_allen.files.reading import Block
from morph_allen.modules.pretrained_files.vector_formats import converted
from morph_allen.modules.pretrained_files.vector_table import VectorTable
from morph_allen.morphology.dictionary import read_dictionary
from morph_allen.morphology.user_lexicon import read_user_lexicon
from morph_allen.scoring.comparison import score_files

FIXTURES = Path(__file__).parent.parent / "fixtures"
MODEL = FIXTURES / "format-3" / "model.tar.gz"
PIECES = [
    piece.encode() for piece in [*'\t\n\r\0 #_-.;|="*10²٣İ\ufeff\u2028\x85\xa0\u0301\x1c', "\n\n", "9" * 30, "nan"]
]


def mutated(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        at, source = chance.randint(0, len(data)), chance.randint(0, len(data))
        piece = chance.choice([b"", *chance.choices(PIECES, k=3), chance.randbytes(1), data[source : source + 40]])
        data = data[:at] + piece + data[at + chance.choice([0, 0, 1, 1, 2, 12]) :]
    return data


def targets(folder: Path) -> dict:
    """Maps a file name to sample contents, and to a function that reads such a file."""
    analyzer = morph_allen.load(MODEL)
    cases = [path.read_bytes() for path in sorted((FIXTURES / "cases").glob("*.conllu"))]

    def annotating(**options: object):
        def read(path: Path) -> None:
            for output, _ in Output(Pipeline(analyzer, Options(**options)), False).of(Source(str(path), "fuzz")):
                try:
                    conllu.parse(Block("out", 1, 0, output))
                except morph_allen.InputError as error:
                    raise AssertionError(f"our output is not CoNLL-U: {error}") from None

        return read

    def rewriting_xml(path: Path) -> None:
        pieces = Output(Pipeline(analyzer, Options(output_format="xml")), False).of(Source(str(path), "fuzz"))
        ElementTree.fromstring("".join(piece.text for piece in pieces).encode())

    def read_vectors(path: Path) -> None:
        VectorTable(table := converted(str(path))).vector("a")
        table.unlink()

    def read_archive(path: Path) -> None:
        (folder / "packed").write_bytes(gzip.compress(path.read_bytes(), 0))
        with tempfile.TemporaryDirectory(dir=folder) as target:
            members.unpack(folder / "packed", target)

    sample = ["Çocuklar dün (bahçede) kitap okudu. O gitti!\n\nBen de.".encode()]
    xml = [b"<d><p>Ben <hi>gel</hi>dim.<note>O</note> a-<lb/>b &amp;</p></d>", b"<d><s><w>O</w> <pc>.</pc></s><w/></d>"]
    return {
        "in.xml": (xml, annotating()),
        "again.xml": (xml, rewriting_xml),
        "in.vrt": ([b'<doc id="a">\n<s>\nBen\tx\n<g/>\n.\n</s>\nO\n&lt;\n\n</doc>\n'], annotating()),
        "in.csv": ([b'title\nid;text\n1;"Ben\ngeldim."\n2;O gitti.\n'], annotating()),
        "in.jsonl": ([b'{"id": 1, "text": "Ben geldim.", "a": "b"}\n{"text": "O"}\n'], annotating()),
        "table.tsv": ([b"form\tlemma\tpos\nev\tev\tN\n\no\to\tP\n"], lambda path: list(read_treebank(path))),
        "dictionary.tsv": ([b"ev\tevi\tN;ACC\nev\tev\tN\n"], lambda path: read_dictionary(path, {"ev"})),
        "in.conllu": (cases, annotating(keep_existing=True, top=2)),
        "in.conllu.gz": (list(map(gzip.compress, cases)), annotating()),
        "gold.conllu": (cases, lambda path: score_files(path, path)),
        "text.txt": (sample, annotating(input_format="text")),
        "tokens.txt": (sample, annotating(input_format="tokens")),
        "lexicon.tsv": (
            [b"# mine\nev\tN;SG\tev\no\t*\to\n"],
            lambda path: read_user_lexicon(path, analyzer.scheme, {"N", "SG"}),
        ),
        "vectors.vec": ([b"2 3\na 0.1 -2 3e-1 \nb 1 2 3 \n"], read_vectors),
        "model.tar": ([gzip.decompress(MODEL.read_bytes())[:3072]], read_archive),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/fuzz"))
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    readers, chance, findings, tried = targets(args.out), random.Random(args.seed), set(), Counter()
    end = time.monotonic() + args.seconds
    while time.monotonic() < end:
        name, (samples, read) = chance.choice(list(readers.items()))
        (path := args.out / name).write_bytes(mutated(chance.choice(samples), chance))
        tried[name] += 1
        try:
            read(path)
        except morph_allen.InputError:
            pass
        except Exception as error:
            if (place := (name, type(error), traceback.extract_tb(error.__traceback__)[-1].lineno)) not in findings:
                findings.add(place)
                print(path.rename(path.with_name(f"{len(findings)}-{name}")), repr(error), flush=True)
    print(f"{tried.total():,} files, {len(findings)} findings")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()

"""Times one text through each format, option and interface. speed.py runs it."""

import asyncio
import csv
import json
import re
import sys
import time
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

from measuring import ALLENNLP, MORPH_ALLEN, measure, medians, serving

from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import FORM, LEMMA, UPOS
from morph_allen.experiments.table import markdown

CLIENTS = 32
PLAIN = "`annotate`, CoNLL-U"
PROGRAM = "import json, sys, morph_allen\n"
PROGRAM += 'list(morph_allen.load(sys.argv[1]).analyze_many(json.loads(own)["tokens"] for own in open(sys.argv[2])))'


def words_in(path: Path) -> int:
    return sum(len(sentence.words) for sentence in conllu.read(path))


def write_inputs(model: str, text: Path, folder: Path) -> None:
    """The same words in each format. Documents and paragraphs have five sentences."""
    measure(MORPH_ALLEN, "annotate", model, text, "-o", folder / "full.conllu")
    sentences = list(conllu.read(folder / "full.conllu"))
    conllu.write((sentence.unannotated() for sentence in sentences), folder / "in.conllu")
    lines = [sentence.comment("text") for sentence in sentences]
    texts = [" ".join(lines[at : at + 5]) for at in range(0, len(lines), 5)]
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    escaped = [list(map(escape, sentence.forms)) for sentence in sentences]
    listed = {row[FORM]: row for sentence in sentences[:1000] for row in sentence.words[:2]}
    contents = {
        "lines.txt": lines,
        "tokens.txt": [" ".join(sentence.forms) for sentence in sentences],
        "in.vrt": [line for forms in escaped for line in ("<s>", *forms, "</s>")],
        "in.jsonl": [json.dumps({"text": text}) for text in texts],
        "in.xml": ["<d>", *(f"<p>{escape(text)}</p>" for text in texts), "</d>"],
        "w.xml": ["<d>", *(f"<s><w>{'</w> <w>'.join(forms)}</w></s>" for forms in escaped), "</d>"],
        "tokens.requests": [json.dumps({"tokens": sentence.forms}) for sentence in sentences],
        "text.requests": [json.dumps({"sentence": line}) for line in lines],
        "lexicon.tsv": [f"{form}\t{row[UPOS].replace('_', '*')}\t{row[LEMMA]}" for form, row in listed.items()],
    }
    for name, content in contents.items():
        (folder / name).write_text("".join(f"{line}\n" for line in content), "utf-8")


def commands_on(model: str, text: Path) -> dict[str, list]:
    (folder := text.with_suffix("")).mkdir()
    write_inputs(model, text, folder)
    plain, out, requests = folder / "in.conllu", folder / "out", folder / "tokens.requests"
    inputs = {"vertical": "in.vrt", "XML, running text": "in.xml", "XML with `<w>`": "w.xml"}
    inputs |= {"CSV": "in.csv", "JSON lines": "in.jsonl"}
    outputs = (f"--output {name}" for name in ("jsonl", "csv", "vertical", "xml", "table"))
    arguments = {
        PLAIN: [plain],
        "from text": [text],
        **{f"`--input {name}`": [folder / f"{name}.txt", "--input", name] for name in ("lines", "tokens")},
        **{f"from {title}": [folder / name] for title, name in inputs.items()},
        **{f"`{option}`": [plain, *option.split()] for option in (*outputs, "--confidence", "--top 3")},
        "`--keep-existing`": [folder / "full.conllu", "--keep-existing"],
        "`--lexicon`": [plain, "--lexicon", folder / "lexicon.tsv"],
    }
    return {
        **{key: [MORPH_ALLEN, "annotate", model, "--threads=1", "-o", out, *own] for key, own in arguments.items()},
        "`analyze_many`": [sys.executable, "-c", PROGRAM, model, requests],
        "`allennlp predict`": [ALLENNLP, "predict", model, requests, "--output-file", out],
    }


def seconds_to_serve(model: str, requests: Path) -> float:
    """Each request is one sentence. The clients speak bare HTTP, to leave the cores to the server."""
    bodies = iter(requests.read_bytes().splitlines())

    async def client(port: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for body in bodies:
            writer.write(
                b"POST /analyze HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
            )
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        writer.close()

    async def clients(port: int) -> None:
        await asyncio.gather(*(client(port) for _ in range(CLIENTS)))

    with serving(model) as (url, _):
        start = time.perf_counter()
        asyncio.run(clients(urlsplit(url).port))
        return time.perf_counter() - start


def interfaces(model: str, line: Path, text: Path, repeats: int) -> str:
    """The time that each command takes on one `line` is left out."""
    small, large = commands_on(model, line), commands_on(model, text)
    costs = medians({(key, size): own[key] for key in large for size, own in enumerate((small, large))}, repeats)
    seconds = {key: costs[key, 1].seconds - costs[key, 0].seconds for key in large}
    details = {key: [f"{costs[key, 0].seconds:.2f} s", f"{costs[key, 1].megabytes:.0f} MB"] for key in large}
    for kind in ("tokens", "text"):
        times = (seconds_to_serve(model, text.with_suffix("") / f"{kind}.requests") for _ in range(repeats))
        seconds[f"the server, from {kind}"] = median(times)
    words = words_in(text.with_suffix("") / "in.conllu")
    rows = [
        [key, f"{words / own:,.0f}", f"{seconds[PLAIN] / own:.0%}", *details.get(key, ["", ""])]
        for key, own in seconds.items()
    ]
    return markdown([[f"on {words:,} words", "words a second", "of plain `annotate`", "start", "memory"], *rows])

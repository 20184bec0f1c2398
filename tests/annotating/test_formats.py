"""Corpora as they are kept: vertical files, XML, CSV, JSON lines and folders."""

import csv
import io
import json
from xml.etree import ElementTree

import pytest
from support import DEV, run

from morph_allen.annotating.formats import xml_structure
from morph_allen.annotating.formats.interface import Options, Source
from morph_allen.annotating.pipeline import Output, Pipeline
from morph_allen.corpus import conllu
from morph_allen.errors import InputError
from morph_allen.splitting.spacing import running_text_of

FIRST, SECOND = "Ben kitabı okudum.", "Çocuklar geldi."
TEXT = f"{FIRST} {SECOND}"
FORMS = [["Ben", "kitabı", "okudum", "."], ["Çocuklar", "geldi", "."]]


@pytest.fixture
def annotated(analyzer, tmp_path):
    def annotate(name, content, output="jsonl", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        out = Output(Pipeline(analyzer, Options(output_format=output, **options)), is_file=False)
        text = "".join(piece.text for piece in out.of(Source(str(tmp_path / name), "in"))) + out.closing
        return list(map(json.loads, text.splitlines())) if output == "jsonl" else text

    return annotate


@pytest.fixture
def expected(analyzer):
    return [[(word.form, word.lemma) for word in words] for words in analyzer.analyze_many(FORMS)]


def pairs(sentences):
    return [[(word["form"], word["lemma"]) for word in sentence["words"]] for sentence in sentences]


def tei(body):
    header = "<teiHeader><title>Başlık</title></teiHeader>"
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text><body>{body}</body></text></TEI>'


SAVED = [
    ("a.csv", f"id,text\n7,{TEXT}\n"),
    ("a.csv", f'\ufeffA title;;\r\n;;\r\nid;Text;\r\n;;\r\n7;"Ben kitabı\r\nokudum. {SECOND}";\r\n'),
    ("a.csv", f"sep=;\ntext\n{TEXT}"),
    ("a.tsv", f"text\tid\n{TEXT}\t7\n\n"),
    ("a.jsonl", f'\ufeff{json.dumps({"text": TEXT})}\r\n\r\n{{"text": null}}'),
    ("a.xml", tei(f'<p>Ben <hi rend="italic">kita</hi>bı\n      okudum.</p><p>{SECOND}</p>')),
    ("a.xml", tei('<p>Ben ki<lb break="no"/>\n tab&#305; <![CDATA[okudum]]>.<!-- x --> &Ccedil;ocuklar geldi.</p>')),
    ("a.xml", tei(f"<p>Ben <choice><sic>x</sic><corr>kitabı</corr></choice><note>{SECOND}</note> okudum.</p>")),
    ("a.xml", f'<!DOCTYPE d [<!ENTITY k "kitabı">]><d><a>Ben &k; okudum.</a><c>{SECOND}</c></d>'),
    ("a.xml", f'<?xml version="1.0" encoding="ISO-8859-9"?><d>{TEXT}</d>'.encode("iso-8859-9")),
    ("a.xml", tei("".join(f"<s>{''.join(f'<w>{form}</w>' for form in forms)}</s>" for forms in FORMS))),
    ("a.xml", tei("<p><w>Ben</w><w>ki<lb/>tabı</w><w>okudum</w><pc>.</pc><w>Çocuklar</w><w>geldi</w><pc>.</pc></p>")),
    ("a.vrt", "".join("<s>\r\n" + "".join(f"{form}\tx\r\n" for form in forms) + "</s>\r\n" for forms in FORMS)),
    ("a.vrt", "\n\n".join(map("\n".join, FORMS))),
    ("a.vrt", "\n".join(map("\n".join, FORMS))),
    ("a.txt", TEXT),
]


@pytest.mark.parametrize(("name", "content"), SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(annotated, expected, name, content):
    assert pairs(annotated(name, content)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,body\n1,x\n", "a.csv:1: no header row has a column 'text'"),
        ("a.csv", "id,text\n1,x\n2,a, b\n", "a.csv:3: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"x\ny"\n2,"open\n', "a.csv:4: the row cannot be read"),
        ("a.csv", "text,id,id\n", "a.csv:1: two columns are named 'id'"),
        ("a.csv", "text\nç".encode("latin-1"), "a.csv:2: byte 0xE7"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "a.jsonl:2: expected one JSON object"),
        ("a.jsonl", '{"body": "a"}\n', "a.jsonl:1: no field 'text' among: body"),
        ("a.jsonl", '{"text": 3}\n', "a.jsonl:1: expected text as a string"),
        ("a.xml", "<a>\n<b></a>", "a.xml:2: the XML is not well formed: mismatched tag"),
        ("a.xml", "<a>&own;</a>", "a.xml:1: the entity &own; is not declared"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "a.xml">]><a>&e;</a>', "no outside file is read"),
        ("a.vrt", "Ben\n\tx\n", "a.vrt:2: the first column"),
        ("a.txt", tei("<p>x</p>"), "a.txt:1: this is XML, not plain text. Use --input xml"),
        ("a.txt", "# text = a\n1\ta" + "\t_" * 8 + "\n", "a.txt:1: this is CoNLL-U, not plain text"),
    ],
)
def test_bad_input_is_named(annotated, name, content, message):
    with pytest.raises(InputError, match=message):
        annotated(name, content)


def test_a_vertical_file_keeps_every_line_and_column(annotated):
    lines = [
        '<doc id="a&amp;b">',
        "<s>",
        "Ben\tx",
        "<name>",
        "&lt;\ty",
        "</name>",
        "<g/>",
        "<3\tz",
        "</s>",
        "",
        "</doc>",
    ]
    written = annotated("a.vrt", "\n".join(lines), "vertical").splitlines()
    assert ["\t".join(line.split("\t")[:2]) for line in written] == lines
    assert written[2].split("\t")[2:4] == ["ben", "PRO"] and written[4].split("\t")[2] == "&lt;"


def test_xml_with_words_gains_only_attributes(annotated):
    source = "<?pi x?><!-- c -->" + tei('<head>Ad</head><s><w n="1" lemma="own">Ben</w> <lb/><w>geldim</w></s>')
    written = annotated("a.xml", source, "xml")
    first, second = ElementTree.fromstring(written).findall(".//{*}w")
    assert (first.get("n"), first.get("lemma"), second.get("lemma"), second.get("pos")) == ("1", "ben", "gel", "V")
    assert written.startswith(source[: source.index("<w ")]) and "</w> <lb/><w " in written
    assert 'lemma="own"' in annotated("a.xml", source, "xml", keep_existing=True)


def test_running_text_in_xml_gains_words_and_loses_nothing(annotated, expected):
    source = tei(f"<p>Ben <hi>kita</hi>bı<note>{SECOND}</note>\n okudum. A &amp; B.</p>")
    root = ElementTree.fromstring(annotated("a.xml", source, "xml"))
    assert "".join(root.itertext()) == "".join(ElementTree.fromstring(source).itertext())
    found = [(word.text, word.get("lemma"), word.get("part")) for word in root.findall(".//{*}w")]
    assert found[1:4] == [("kita", expected[0][1][1], "I"), ("bı", None, "F"), (*expected[1][0], None)]


def test_documents_are_split_as_if_each_were_alone(annotated, analyzer, monkeypatch):
    sentences = list(conllu.read(DEV))
    texts = [running_text_of(sentences[start : start + 3]).strip() for start in range(0, 30, 3)]
    alone = [
        [word.to_json() | {"start": word.start, "end": word.end} for word in words]
        for text in texts
        for words in analyzer.analyze_text(text)
    ]
    together = annotated("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    assert [[(w["lemma"], w["start"]) for w in own["words"]] for own in together] == [
        [(w["lemma"], w["start"]) for w in own] for own in alone
    ]
    monkeypatch.setattr(xml_structure, "_PART_EVENTS", 4)
    assert pairs(annotated("a.xml", tei("".join(f"<p>{text}</p>" for text in texts)))) == pairs(together)


def test_fields_are_carried_to_every_output(annotated):
    documents = [{"id": "a<1>", "text": FIRST, "year": 1999, "form": "x\ny"}, {"id": "b", "text": SECOND, "year": 2000}]
    source = "".join(json.dumps(document) + "\n" for document in documents)
    assert [(own["id"], own["year"]) for own in annotated("a.jsonl", source)] == [("a<1>", 1999), ("b", 2000)]
    assert "# newdoc id = a<1>\n# meta::year = 1999\n# meta::form = x y\n" in annotated("a.jsonl", source, "conllu")
    rows = list(csv.DictReader(io.StringIO(annotated("a.jsonl", source, "csv"))))
    assert [rows[0][key] for key in ("form", "id", "document_form")] == ["Ben", "a<1>", "x\ny"] and len(rows) == 7
    for output, name, key in (("vertical", "text", "id"), ("xml", "div", "n")):
        written = annotated("a.jsonl", source, output)
        root = ElementTree.fromstring(written if output == "xml" else f"<all>{written}</all>")
        assert [(own.get(key), own.get("year")) for own in root.findall(name)] == [("a<1>", "1999"), ("b", "2000")]


def test_a_spreadsheet_runs_nothing_in_the_csv(annotated):
    written = annotated("a.txt", "=SUM(A1) @x -5 - +cmd", "csv", input_format="tokens")
    assert [row["form"] for row in csv.DictReader(io.StringIO(written))] == ["'=SUM(A1)", "'@x", "-5", "-", "'+cmd"]


def test_a_folder_keeps_its_tree(model, tmp_path):
    for name, content in {
        "a.txt": FIRST,
        "sub/a.xml": tei(f"<p>{SECOND}</p>"),
        "b.pdf": "",
        ".hidden.txt": "x",
    }.items():
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "in" / name).write_text(content, "utf-8")
    out = tmp_path / "in" / "out"
    assert "left out 1 files" in run("annotate", model, tmp_path / "in", "-o", out).stderr
    assert "Skipped 2 of 2" in run("annotate", model, tmp_path / "in", "-o", out).stderr
    assert [[own.forms for own in conllu.read(out / name)] for name in ("a.conllu", "sub/a.conllu")] == [
        [own] for own in FORMS
    ]
    run("annotate", model, tmp_path / "in" / "a.txt", tmp_path / "in" / "sub", "-o", tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        assert [row["file"] for row in csv.DictReader(file)] == ["a"] * 4 + ["sub-a"] * 3


def test_a_file_is_not_replaced_by_a_format_that_holds_less(model, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"text\n{TEXT}\n", "utf-8")
    assert "would overwrite the input" in run("annotate", model, path, "-o", path, ok=False).stderr

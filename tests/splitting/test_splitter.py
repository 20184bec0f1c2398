"""Raw text, by a splitter that was learned from a toy treebank, and by the rules."""

import json
import select
import subprocess
import sys
import textwrap

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from support import BIN, DEV, TOY, run

import morph_allen
from morph_allen.corpus import conllu
from morph_allen.files.reading import Block
from morph_allen.splitting import passages as passages_module
from morph_allen.splitting import pieces
from morph_allen.splitting.passages import passages
from morph_allen.splitting.sentences import sentences_of
from morph_allen.splitting.spacing import guessed_spaces, running_text_of

TEXT = running_text_of(list(conllu.read(DEV)))
PARTS = [
    "Ben",
    "geldim",
    ".",
    "...",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "-",
    "“",
    "”",
    "[1]",
    "👍🏽",
    "中",
    "\u0301",
    "\xad",
    "\xa0",
    "1",
]
TEXTS = st.lists(st.sampled_from(PARTS) | st.characters(exclude_categories=["Cs"]), max_size=25).map("".join)


@pytest.fixture(scope="module", params=["learned", "rules"])
def either(request, model):
    return morph_allen.load(model if request.param == "learned" else TOY)


def split(analyzer, text):
    return " ‖ ".join(" ".join(sentence.forms) for sentence in analyzer.sentences_in(text))


def test_the_treebanks_own_text_comes_back(either):
    assert [s.forms for s in either.sentences_in(TEXT)] == [s.forms for s in conllu.read(DEV)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ben geldim. “O gitti.” Sen geldin.", "Ben geldim . ‖ “ O gitti . ” ‖ Sen geldin ."),
        ("Ben geldim. « O gitti. » Sen geldin.", "Ben geldim . ‖ « O gitti . » ‖ Sen geldin ."),
        ("“O gitti.” dedi çocuk.", "“ O gitti . ” dedi çocuk ."),
        ("Ben geldim... ama o gitti.", "Ben geldim ... ama o gitti ."),
        ("Ben geldim. (O gitti.) Sen geldin.", "Ben geldim . ‖ ( O gitti . ) ‖ Sen geldin ."),
        ("Ben geldim.[12] O gitti.² Sen geldin.", "Ben geldim . [ 12 ] ‖ O gitti . ² ‖ Sen geldin ."),
        ("Ben geldim. 👍🏽❤️ O gitti 👨‍👩‍👧 🇹🇷", "Ben geldim . 👍🏽 ❤️ ‖ O gitti 👨‍👩‍👧 🇹🇷"),
        (
            "Ben (https://example.org/a_(b)?c=1.2), a.b@example.org. O gitti.",
            "Ben ( https://example.org/a_(b)?c=1.2 ) , a.b@example.org . ‖ O gitti .",
        ),
        ("Eski ev\nÇocuklar dün bahçede kitabımı okudu.", "Eski ev ‖ Çocuklar dün bahçede kitabımı okudu ."),
        ("Ben\ngeldim\n\nO gitti", "Ben geldim ‖ O gitti"),
        ("Ben geldim:\n- eski ev\n- yeni ev\n1. Sen geldin.", "Ben geldim : ‖ - eski ev ‖ - yeni ev ‖ 1. Sen geldin ."),
        ("Çocuklar ki-\ntabımı okudu.", "Çocuklar ki-tabımı okudu ."),
        ("Ben—o\xa0geldim.", "Ben — o geldim ."),
    ],
)
def test_text_unlike_the_treebanks(either, text, expected):
    assert split(either, text) == expected


@pytest.mark.parametrize("width", [25, 40, 72])
def test_wrapped_lines_change_nothing(either, width):
    assert split(either, textwrap.fill(TEXT, width).replace("\n", "\r\n")) == split(either, TEXT)


@given(TEXTS)
def test_every_character_comes_out_once_and_in_order(either, text):
    sentences = either.analyze_text(text)
    tokens = list(dict.fromkeys((word.start, word.end) for words in sentences for word in words))
    forms = [token.row[1] for sentence in either.sentences_in(text) for token in sentence.tokens()]
    assert "".join("".join(forms).split()) == "".join(text.split())
    assert ["".join(text[start:end].split()) for start, end in tokens] == ["".join(form.split()) for form in forms]
    inside_clusters = {
        at for c in regex.finditer(r"\X", text) if not c[0][0].isspace() for at in range(c.start() + 1, c.end())
    }
    assert not {end for _, end in tokens if text[end : end + 1].strip()} & inside_clusters


@pytest.mark.parametrize("size", [7, 1000, 10**6])
def test_the_size_of_a_chunk_changes_nothing(either, monkeypatch, size):
    text = TEXT * 3 + "\r\n\r\n\r\n  " + TEXT.replace(". ", ".\r\n", 20) + "\n\nSon"
    expected = list(map(conllu.serialize, either.sentences_in(text)))
    monkeypatch.setattr(passages_module, "LONGEST_PASSAGE", 2500)
    chunks = (Block("text", 1, 0, text[start : start + size]) for start in range(0, len(text), size))
    found = list(passages(chunks, either.splitter))
    assert len(found) > 3
    assert [
        conllu.serialize(s) for passage in found for s in sentences_of(passage, either.splitter, "text")
    ] == expected


@pytest.mark.parametrize("unit", ["ev ", "a", "中", "(!", "a.", "\u0301", " "])
def test_text_with_no_stops_or_no_spaces_is_cut_to_size(analyzer, unit):
    text = unit * (150_000 // len(unit))
    sentences = list(analyzer.sentences_in(text))
    assert "".join(form for sentence in sentences for form in sentence.forms) == text.replace(" ", "")
    assert all(len("".join(sentence.forms)) <= passages_module.LONGEST_PASSAGE for sentence in sentences)


def test_workers_and_python_agree_with_one_process(model, analyzer, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT * 50, "utf-8")
    one, three = (
        run("annotate", model, tmp_path / "text.txt", "--input=text", "--output=jsonl", f"--threads={n}").stdout
        for n in (1, 3)
    )
    found = [
        [(w["form"], w["lemma"], w["start"], w["end"]) for w in json.loads(line)["words"]]
        for line in three.splitlines()
    ]
    assert one == three
    assert found == [[(w.form, w.lemma, w.start, w.end) for w in words] for words in analyzer.analyze_text(TEXT * 50)]


def test_the_output_records_paragraphs_spaces_and_offsets(model):
    output = run("annotate", model, "--input=text", stdin="Ben  geldim.\r\n\r\n\tO\xa0gitti.").stdout
    assert [line.rpartition("\t")[2] for line in output.splitlines() if line] == [
        *("# newdoc id = stdin", "# newpar", "# sent_id = stdin:0", "# text = Ben geldim."),
        *(
            r"SpacesAfter=\s\s|TokenRange=0:3",
            "SpaceAfter=No|TokenRange=5:11",
            r"SpacesAfter=\r\n\r\n|TokenRange=11:12",
        ),
        *("# newpar", "# sent_id = stdin:17", "# text = O gitti."),
        *(r"SpacesAfter=\u00A0|SpacesBefore=\t|TokenRange=17:18", "SpaceAfter=No|TokenRange=19:24", "TokenRange=24:25"),
    ]


def test_lines_are_sentences(model):
    output = run("annotate", model, "--input=lines", stdin="Ben geldim. O gitti\n\nsen\ngeldin.\n").stdout
    assert [line[9:] for line in output.splitlines() if line.startswith("# text")] == [
        "Ben geldim. O gitti",
        "sen",
        "geldin.",
    ]


def test_a_typed_line_is_answered_once_it_ends_a_sentence(model):
    command = [BIN / "morph-allen", "annotate", model, "--input=text", "--output=jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for typed, lengths in ((b"Ben geldim.\n", 3), (b"Ben\n", None), (b"geldim.\n", 3)):
            process.stdin.write(typed)
            is_answered = select.select([process.stdout], [], [], 20 if lengths else 0.3)[0]
            assert (len(json.loads(process.stdout.readline())["words"]) if is_answered else None) == lengths


def test_a_learned_splitter_needs_neither_spacy_nor_torch(model):
    code = f"import sys, morph_allen; morph_allen.load({str(model)!r}).analyze_text('Ben geldim.')\n"
    assert run("-c", code + "print({'torch', 'spacy'} & set(sys.modules))", program=sys.executable).stdout == "set()\n"


def test_spaces_are_guessed_as_people_type_them():
    forms = ["l'", "ami", "(", '"', "do", "n't", '"', ")", ",", "中", "文", "."]
    assert "".join(f + " " * s for f, s in zip(forms, guessed_spaces(forms), strict=True)) == "l'ami (\"don't\"),中文. "


@given(st.text(st.sampled_from("aÖ×ɏΆ·ώЀҁ҂가힣w1@:/.,.  \n\u0301\u200d\xad"), max_size=12))
def test_the_short_cut_for_common_pieces_changes_none(text):
    plain = regex.compile(f"({pieces.ADDRESS.pattern}|{pieces._PIECE})", regex.V1)
    assert pieces._WITH_ADDRESSES.split(text) == plain.split(text)

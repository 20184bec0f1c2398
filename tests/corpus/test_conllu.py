import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, shared

from morph_allen import InputError
from morph_allen.corpus import conllu, limits, tokens
from morph_allen.corpus.sentence import Sentence
from morph_allen.files.reading import LINE_CHARACTERS, SENTENCE_CHARACTERS, Block
from morph_allen.files.writing import writing

CLEAN = (CASES / "clean.conllu").read_bytes()
CELLS = st.text(st.characters(exclude_characters='\t\n\r\0"', exclude_categories=["Cs"]), min_size=1, max_size=6)


def round_trip(path):
    return "".join(map(conllu.serialize, conllu.read(path))).encode()


def saved(tmp_path, data, name="in.conllu"):
    (tmp_path / name).write_bytes(data)
    return tmp_path / name


@pytest.mark.parametrize(
    "name", ["clean", "keep-odd-forms", "keep-structure", "partial-annotation", "same-nfd", "empty"]
)
def test_what_is_read_is_written_back(name):
    assert round_trip(CASES / f"{name}.conllu") == (CASES / f"{name}.conllu").read_bytes()


@pytest.mark.parametrize("folder", ["treebanks", "ud"])
def test_real_treebanks_are_written_back_byte_for_byte(folder):
    paths = list(shared(folder).rglob("*.conllu.gz"))
    assert paths
    assert [path.name for path in paths if round_trip(path) != gzip.decompress(path.read_bytes())] == []


@pytest.mark.parametrize("name", ["same-blank-lines", "same-bom-crlf", "same-spreadsheet-blank-rows"])
def test_files_as_people_save_them_read_as_the_clean_one(name):
    assert round_trip(CASES / f"{name}.conllu") == CLEAN


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("in.conllu.gz", gzip.compress(CLEAN)),
        ("in.conllu.xz", lzma.compress(CLEAN)),
        ("old-mac.conllu", CLEAN.replace(b"\n", b"\r")),
        ("extra-columns.conllu", CLEAN.replace(b"_\n", b"_\t\t\n")),
        ("joined.conllu", CLEAN.replace(b"# sent_id", b"\xef\xbb\xbf# sent_id")),
    ],
)
def test_other_forms_of_the_clean_file(tmp_path, name, data):
    assert round_trip(saved(tmp_path, data, name)) == CLEAN


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cp1254", ":2: byte 0xC7 is not valid UTF-8"),
        ("float-ids", ":1: the word ID 1.0 has decimals"),
        ("nine-columns", ":5: expected 10 tab-separated columns, found 9"),
        ("no-blank-line", ":8: word IDs start again at 1"),
        ("spaces", ":4: expected 10 tab-separated columns, found 1. The line uses spaces"),
    ],
)
def test_refusals_name_the_line_and_the_cause(name, message):
    with pytest.raises(InputError, match=f"refuse-{name}.conllu{message}"):
        round_trip(CASES / f"refuse-{name}.conllu")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
        (b"# global.columns = ID FORM UPOS LEMMA XPOS FEATS HEAD DEPREL DEPS MISC\n" + CLEAN, ":1: .*other columns"),
        (CLEAN.replace(b"kitap\t_", b"kitap\t"), ":5: the LEMMA column is empty"),
        (CLEAN.replace(b"kitap", b'""""'), ":5: .*spreadsheet"),
        (CLEAN.replace(b"4\tkitap", b"4-Mar\tkitap"), ":5: expected word ID 4"),
        (CLEAN.replace(b"kitap", b"x" * (limits.WORD_CHARACTERS + 1)), ":5: the word has 100,001 characters"),
        (b"x" * 3 * LINE_CHARACTERS, ":1: the line is longer than the limit"),
        (b"# x\n" * (SENTENCE_CHARACTERS // 3), ":1: no blank line within the limit"),
        (
            conllu.serialize(Sentence.of_forms("a" * (limits.SENTENCE_WORDS + 1))).encode(),
            ":1: the sentence has 50,001",
        ),
    ],
    ids=range(9),
)
def test_other_refusals(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        round_trip(saved(tmp_path, data))


def test_a_cut_compressed_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="cut short"):
        round_trip(saved(tmp_path, gzip.compress(CLEAN)[:-20], "in.conllu.gz"))


def test_line_numbers_carry_across_blocks(tmp_path):
    with pytest.raises(InputError, match=f":{CLEAN.count(10) * 5000 + 1}: expected 10"):
        round_trip(saved(tmp_path, CLEAN * 5000 + b"oops\n"))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = saved(tmp_path, b"old")
    with pytest.raises(RuntimeError), writing(path) as file:
        file.write("new")
        raise RuntimeError
    assert [other.read_bytes() for other in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("line", ["a\xa0b  c\u2028d\te ", " a\xa0b\xa0c\u2028d\u202fe"])
def test_tokens_are_split_at_every_kind_of_space_on_every_line(line):
    (sentence,) = tokens.parse(Block("in", 1, 0, f"\n{line}\n\xa0\n"), "in")
    assert sentence.forms == ["a", "b", "c\u2028d", "e"]


@given(st.lists(st.lists(st.lists(CELLS, min_size=9, max_size=9), min_size=1, max_size=3), min_size=1, max_size=3))
def test_reading_then_writing_changes_nothing(sentences):
    text = "".join(
        "".join("\t".join([str(n), *row]) + "\n" for n, row in enumerate(rows, 1)) + "\n" for rows in sentences
    )
    assert "".join(map(conllu.serialize, conllu.parse(Block("in", 1, 0, text)))) == text

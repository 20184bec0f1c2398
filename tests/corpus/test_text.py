import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph_allen import InputError
from morph_allen.corpus import text
from morph_allen.corpus.sentence import MISC, Sentence
from morph_allen.corpus.text import TextRules, TextSplitter


@pytest.fixture(scope="module")
def english():
    return TextSplitter(TextRules("en"))


def spans(sentences):
    return [(row[1], *map(int, row[MISC].rpartition("=")[2].split(":"))) for s in sentences for row in s.words]


def test_sentences_carry_their_text_spacing_and_offsets(english):
    first, second, third = english.split("We can't\r\ngo. So\r\n\r\nNo", offset=10, name="a")
    assert (first.forms, second.forms, third.forms) == (["We", "ca", "n't", "go", "."], ["So"], ["No"])
    assert first.rows[:2] == [["# sent_id = a:10"], ["# text = We can't go."]]
    assert [row[MISC] for row in first.words[1:3]] == ["SpaceAfter=No|TokenRange=13:15", "TokenRange=15:18"]


def test_treebank_forms_become_exceptions_unless_usually_split():
    sentences = [Sentence.of_forms(forms) for forms in (["e-mail", "so."], ["so", "."], ["so", "."])]
    splitter = TextSplitter(TextRules.of("en", sentences))
    assert [s.forms for s in splitter.split("An e-mail, so.")] == [["An", "e-mail", ",", "so", "."]]


@pytest.mark.parametrize("language", ["hsb", "ko"])
def test_a_language_that_spacy_cannot_load_gets_the_multilingual_rules(language):
    assert [s.forms for s in TextSplitter(TextRules(language)).split("To je (dom).")] == [
        ["To", "je", "(", "dom", ")", "."]
    ]


def test_the_language_is_a_code_and_comes_from_a_standard_name():
    assert (text.language_of("x/tr_imst-ud-train.conllu.gz"), text.language_of("my_data.conllu")) == ("tr", "xx")
    with pytest.raises(InputError, match="not a language code"):
        TextRules("../os")


def test_a_long_run_of_punctuation_stays_one_word(english):
    assert [s.forms for s in english.split("a " + "(!" * 5000)] == [["a", "(!" * 5000]]


def test_offsets_count_the_characters_of_a_large_file(tmp_path, english):
    content = "Büyük cats sleep.\r\n" * 9000
    (tmp_path / "in.txt").write_bytes(content.encode())
    blocks = list(text.blocks(tmp_path / "in.txt"))
    found = spans(sentence for block in blocks for sentence in english.split(block.text, block.offset))
    assert len(blocks) > 1 and len(found) == 4 * 9000
    assert all(content[start:end] == form for form, start, end in found)


@given(st.text(max_size=60))
def test_no_character_is_lost(english, content):
    found = spans(english.split(content))
    assert all(content[start:end] == form for form, start, end in found)
    assert "".join(form for form, _, _ in found) == "".join(content.split())

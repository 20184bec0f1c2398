"""Training from a table of form, lemma and tag."""

import pytest
from support import TRAIN, train

import morph_allen
from morph_allen.corpus import conllu
from morph_allen.corpus.word_table import read_treebank
from morph_allen.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        'Dogs\tdog\tN.pl\n"\t"\tQ\n\nran\trun\tV;past\n',
        '<s>\nDogs\tN.pl\tdog\n"\tQ\t"\n</s>\n<s>\nran\tV;past\trun\n</s>\n',
        '\ufefftoken\tlemma\tpos\r\nDogs\tdog\tN.pl\r\n"\t"\tQ\r\n\t\t\r\nran\trun\tV;past',
        'form\tlemma\tPOS\nDogs\tdog\tN.pl\n""""\t""""\tQ\n\nran\trun\tV;past',
        '"form"\t"lemma"\t"pos"\n"Dogs"\t"dog"\t"N.pl"\n""""\t""""\t"Q"\n""\t""\t""\n"ran"\t"run"\t"V;past"\n',
        '"Dogs"\t"dog"\t"N.pl"\n""""\t""""\t"Q"\n\n"ran"\t"run"\t"V;past"\n',
        'My corpus;;\nLemma;Form;Tag\ndog;Dogs;N.pl\n"""";"""";Q\n;;\nrun;ran;"V;past"\n',
    ],
)
def test_a_table_as_people_save_it(content, tmp_path):
    (tmp_path / "in.tsv").write_bytes(content.encode())
    found = [[(row[1], row[2], row[4]) for row in own.words] for own in read_treebank(tmp_path / "in.tsv")]
    assert found == [[("Dogs", "dog", "N.pl"), ('"', '"', "Q")], [("ran", "run", "V;past")]]


def test_a_row_without_a_form_is_named(tmp_path):
    (tmp_path / "in.tsv").write_text("a\ta\tX\n\tb\tY\nc\tc\tZ\n")
    with pytest.raises(InputError, match="in.tsv:2: expected a form"):
        list(read_treebank(tmp_path / "in.tsv"))


def test_tags_before_the_forms_need_a_header(tmp_path):
    (tmp_path / "in.tsv").write_text("N\tdog\tDogs\nV\twalk\twalked\n")
    with pytest.raises(InputError, match="in.tsv:1: the first column does not hold the forms"):
        list(read_treebank(tmp_path / "in.tsv"))


def test_the_users_tags_come_back_as_written(tmp_path):
    sentences = [
        [(row[1], row[2], row[5][0] + "com", "z=1|" + row[5]) for row in own.words] for own in conllu.read(TRAIN)
    ]
    text = "\n\n".join("\n".join(map("\t".join, rows)) for rows in sentences)
    (tmp_path / "in.tsv").write_text(f"form\tlemma\tPOS\tmorph\n{text}", "utf-8")
    analyzer = morph_allen.load(train(tmp_path / "run", tmp_path / "in.tsv", recipe="fast"))
    found = {(word.upos, word.xpos) for word in analyzer.analyze([row[0] for row in sentences[0]])}
    assert found <= {row[2:] for rows in sentences for row in rows}

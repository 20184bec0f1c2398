"""Dictionaries, and plain text that a teacher labels."""

import json
import os
import threading

import pytest
from support import DEV, TEST, TRAIN, forms_of, head, train

import morph_allen
from morph_allen import InputError
from morph_allen.corpus import conllu
from morph_allen.morphology.dictionary import as_examples, read_dictionary
from morph_allen.morphology.schemes import UNIMORPH
from morph_allen.morphology.treebank import Treebank
from morph_allen.splitting.spacing import running_text_of
from morph_allen.training import teaching

WORDS = sorted(
    {(row[1].lower(), row[2], row[5]) for own in conllu.read(TRAIN) for row in own.words if row[5][0] == "N"}
)


def table(path, layout, words=WORDS):
    path.write_text("".join(layout.format(*word) + "\n" for word in words), "utf-8")
    return path


@pytest.mark.parametrize("layout", ["{1}\t{0}\t{2}\n", "{0}\t{2}\t{1}\r", "{0}\t{1}\t{2}", "{0}\t{1}"])
def test_the_columns_of_a_dictionary_are_recognised(layout, tmp_path):
    entries = read_dictionary(table(tmp_path / "in.tsv", layout), {WORDS[0][0]})
    assert {entry[:2] for entry in entries} == {word[:2] for word in WORDS}
    assert all(("N" in entry.features) == ("{2}" in layout) for entry in entries)


def test_another_tag_set_is_learned_from_the_words_in_common(tmp_path):
    words = [(form, lemma, tags.lower().replace("acc", "object")) for form, lemma, tags in WORDS]
    entries = read_dictionary(
        table(tmp_path / "in.tsv", "{0}\t{1}\t{2}", [*words, ("zibi", "zib", "object")]), {WORDS[0][0]}
    )
    examples = as_examples(entries, Treebank.of(TRAIN, list(conllu.read(TRAIN)), UNIMORPH).examples, UNIMORPH, 1)
    (pattern,) = next(example.patterns for example in examples if example.forms == ["zibi"])
    assert {"N", "ACC"} <= set(pattern[0].split("\t"))


def test_a_model_carries_its_dictionary(tmp_path):
    path = table(tmp_path / "in.tsv", "{1}\t{0}\t{2}", [*WORDS, ("zibi", "zib", "N;ACC;SG")])
    train(tmp_path / "run", recipe="fast", dictionary=[path])
    path.unlink()
    assert json.loads((tmp_path / "run" / "metrics.json").read_text())["training_loss"] < 20
    assert "zib" in morph_allen.load(tmp_path / "run").lexicon.known_lemmas


def test_a_unimorph_table_serves_as_a_lexicon(model, tmp_path):
    path = table(tmp_path / "in.tsv", "{1}\t{0}\t{2}", [("zibi", "own", "N;DAT;NEVERSEEN")])
    (word,) = morph_allen.load(model, lexicon=path).analyze(["zibi"])
    assert word.lemma == "own" and {"N", "DAT"} <= set(word.features)


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("dictionary", "книга\tкниги\n", "no column matches"),
        ("dictionary", "", "expected a form and a lemma"),
        ("text", " \n", "has no words"),
        ("text", "Мы читали книги.", "Cyrillic script, and the treebank in Latin"),
    ],
)
def test_a_useless_file_is_named_before_training(option, content, message, tmp_path, capsys):
    (tmp_path / "in.txt").write_text(content, "utf-8")
    with pytest.raises(InputError, match=message):
        train(tmp_path / "run", recipe="distilled" if option == "text" else "fast", **{option: tmp_path / "in.txt"})
    assert "Stage" not in capsys.readouterr().err


def test_a_student_learns_from_the_teacher_but_takes_no_guess_for_gold(model, tmp_path):
    few, text = head(TRAIN, 25, tmp_path / "few.conllu"), tmp_path / "text.txt"
    text.write_text(running_text_of([*conllu.read(TRAIN), *conllu.read(TEST)]), "utf-8")
    overrides = {"trainer.num_epochs": 6, "data_loader.min_batches": 8, "data_loader.batch_words": 100}
    alone = morph_allen.load(train(tmp_path / "alone", few, overrides))
    student = morph_allen.load(train(tmp_path / "run", few, overrides, recipe="distilled", text=text, teacher=model))

    def right(analyzer):
        pairs = (zip(own.words, analyzer.analyze(own.forms), strict=True) for own in conllu.read(DEV))
        return sum(row[2] == word.lemma for pair in pairs for row, word in pair)

    assert right(student) > right(alone) and student.lexicon.known_lemmas == alone.lexicon.known_lemmas


def test_labelling_leaves_dev_sentences_out_and_keeps_its_work(model, tmp_path, monkeypatch):
    dev, test = list(conllu.read(DEV)), list(conllu.read(TEST))
    (tmp_path / "text.txt").write_text(running_text_of(dev + test), "utf-8")
    arguments = [str(tmp_path / "text.txt")], model / "model.tar.gz", UNIMORPH, 10_000, dev, tmp_path / "kept"
    found = teaching.labelled(*arguments)
    assert found and not {tuple(own.forms) for own in found} & {tuple(own.forms) for own in dev}
    monkeypatch.setattr(teaching, "fill_columns", None)
    assert teaching.labelled(*arguments) == found


def test_a_dictionary_from_a_pipe_is_read_whole(tmp_path):
    os.mkfifo(pipe := tmp_path / "in.tsv")
    words = [("zibi", "zib", "N;ACC;SG"), *WORDS]
    threading.Thread(target=table, args=(pipe, "{1}\t{0}\t{2}", words), daemon=True).start()
    assert "zib" in morph_allen.load(train(tmp_path / "run", recipe="fast", dictionary=[pipe])).lexicon.known_lemmas


def test_a_teacher_that_is_a_stage_labels_once_for_the_splitter_and_the_model(tmp_path, monkeypatch):
    few, text, chunks = head(TRAIN, 25, tmp_path / "few.conllu"), tmp_path / "text.txt", []
    text.write_text(running_text_of(list(conllu.read(TEST))), "utf-8")
    (tmp_path / "own.jsonnet").write_text("""(import 'distilled.jsonnet') + { stages+: {
      teacher: (import 'fast.jsonnet') + { stages: {}, trainer+: { num_epochs: 1 }, data_loader+: { min_batches: 1 } },
    } }""")
    original = teaching.fill_columns
    monkeypatch.setattr(teaching, "fill_columns", lambda *arguments: chunks.append(original(*arguments)))
    model = train(
        tmp_path / "run", few, {"stages.splitter.length.steps": 1}, recipe=tmp_path / "own.jsonnet", text=text
    )
    splitter = json.loads(morph_allen.load(model).splitter_files["morph.json"])
    own_words = {form.lower() for forms in forms_of(few) for form in forms}
    assert len(chunks) == 1 and len(set(splitter["inventory"]["words"]) - own_words) > 20

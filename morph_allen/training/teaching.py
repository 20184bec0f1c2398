"""A teacher labels the user's plain text, so that a smaller model can learn from it."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.annotation import fill_columns
from morph_allen.corpus import conllu
from morph_allen.corpus.plain_text import MARKUP_TITLES, markup_in
from morph_allen.corpus.sentence import BLANK, FORM, MISC, Sentence
from morph_allen.errors import InputError
from morph_allen.files.digests import digest_of, digest_of_file
from morph_allen.files.reading import read_chunks
from morph_allen.loading import load
from morph_allen.morphology.lookalikes import script_of
from morph_allen.morphology.schemes import Scheme
from morph_allen.scoring.alignment import characters_of
from morph_allen.splitting.passages import LONGEST_PASSAGE, passages
from morph_allen.splitting.sentences import sentences_of

_SAMPLED_CHARACTERS = 20_000
_UNSPACED = "SpaceAfter=No"


def check_text(path: str, forms: Iterable[str]) -> None:
    """Refuses a text that could teach nothing about the treebank with these forms."""
    start = next((block.text for block in read_chunks(path, _SAMPLED_CHARACTERS) if block.text.strip()), "")
    if not (own := _scripts(start)):
        raise InputError(f"{path}: the file has no words, so there is nothing to learn from.")
    if name := markup_in(start):
        raise InputError(f"{path}:1: this is {MARKUP_TITLES[name]}, and --text takes plain text.")
    known = _scripts("".join(forms))
    if 10 * known[(script := own.most_common(1)[0][0])] < known.total():
        found, wanted = script.title(), known.most_common(1)[0][0].title()
        raise InputError(f"{path}: the text is in the {found} script, and the treebank in {wanted}.")


def labelled(
    paths: list[str], teacher: Path, scheme: Scheme, most_words: int, left_out: list[Sentence], folder: Path
) -> list[Sentence]:
    """The texts' first words, with the teacher's analyses. What is done is kept in `folder`, for a run that goes on."""
    analyzer = load(teacher)
    if analyzer.scheme is not scheme:
        raise InputError(
            f"{teacher}: the teacher's tags are {analyzer.scheme.title}, and the treebank's {scheme.title}."
        )
    seen, made_by, done = set(map(characters_of, left_out)), digest_of_file(teacher), list[Sentence]()
    interval, words = 0.2 if sys.stderr.isatty() else 30, 0
    with tqdm(desc="labelling, at most", total=most_words, unit=" words", mininterval=interval) as bar:
        for number, path in enumerate(paths):
            # What one text leaves of its share of the words goes to those after it.
            enough = words + (most_words - words) // (len(paths) - number)
            for sentence in _analysed(path, analyzer, made_by, folder):
                if (characters := characters_of(sentence)) not in seen:
                    seen.add(characters)
                    done.append(sentence)
                    bar.update(len(sentence.words))
                    if (words := words + len(sentence.words)) >= enough:
                        break
    if not done:
        raise InputError(f"{paths[0]}: every sentence of the text is in the treebank already.")
    return done


def _analysed(path: str, analyzer: Analyzer, made_by: str, folder: Path) -> Iterator[Sentence]:
    """Each passage has a file in `folder`, and is split and analysed only if that is missing."""
    for passage in passages(read_chunks(path, LONGEST_PASSAGE, keep_line_ends=True), analyzer.splitter):
        if not (kept := folder / f"{digest_of(made_by, passage.block.text)}.conllu").exists():
            sentences = list(map(_bare, sentences_of(passage, analyzer.splitter, "text")))
            fill_columns(analyzer, sentences)
            conllu.write(sentences, kept)
        yield from conllu.read(kept)


def _bare(sentence: Sentence) -> Sentence:
    """Only the words as they are read, the tokens and their spacing."""
    for row, form in zip(sentence.words, sentence.forms_as_read(), strict=True):
        row[FORM] = form
    rows = [row for row in sentence.rows if len(row) > 1]
    for row in rows:
        row[MISC] = _UNSPACED if _UNSPACED in row[MISC] else BLANK
    return Sentence(rows, sentence.words)


def _scripts(text: str) -> Counter[str]:
    return Counter(map(script_of, filter(str.isalpha, text)))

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
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError
from morph_allen.files.digests import digest_of, digest_of_file
from morph_allen.files.reading import read_chunks
from morph_allen.loading import load
from morph_allen.morphology.lookalikes import script_of
from morph_allen.morphology.schemes import Scheme
from morph_allen.network.batching import chunks
from morph_allen.scoring.alignment import characters_of
from morph_allen.splitting.passages import LONGEST_PASSAGE, passages
from morph_allen.splitting.sentences import sentences_of

_WORDS_A_FILE = 5000
_SAMPLED_CHARACTERS = 20_000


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
    sentences = list(_distinct_sentences(paths, analyzer, most_words, set(map(characters_of, left_out))))
    if not sentences:
        raise InputError(f"{paths[0]}: every sentence of the text is in the treebank already.")
    made_by, done = digest_of_file(teacher), list[Sentence]()
    total, interval = sum(len(own.words) for own in sentences), 0.2 if sys.stderr.isatty() else 30
    with tqdm(desc="labelling", total=total, unit=" words", mininterval=interval) as bar:
        for chunk in chunks(sentences, _WORDS_A_FILE, lambda own: len(own.words)):
            if not (path := folder / f"{digest_of(made_by, [own.forms for own in chunk])}.conllu").exists():
                fill_columns(analyzer, chunk)
                conllu.write(chunk, path)
            done += conllu.read(path)
            bar.update(sum(len(own.words) for own in chunk))
    return done


def _distinct_sentences(paths: list[str], analyzer: Analyzer, most_words: int, seen: set[str]) -> Iterator[Sentence]:
    """What one text leaves of its share of the words goes to those after it."""
    for number, path in enumerate(paths):
        share = most_words // (len(paths) - number)
        most_words -= share
        parts = passages(read_chunks(path, LONGEST_PASSAGE, keep_line_ends=True), analyzer.splitter)
        for sentence in (own for part in parts for own in sentences_of(part, analyzer.splitter, "text")):
            if (characters := characters_of(sentence)) not in seen:
                seen.add(characters)
                yield Sentence.of_forms(sentence.forms_as_read())
                if (share := share - len(sentence.words)) <= 0:
                    break
        most_words += max(share, 0)


def _scripts(text: str) -> Counter[str]:
    return Counter(map(script_of, filter(str.isalpha, text)))

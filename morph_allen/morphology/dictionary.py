"""A dictionary: a table of forms with their lemmas and perhaps tags, in any order of columns and any tag set."""

import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

from morph_allen.corpus.sentence import BLANK
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike
from morph_allen.files.reading import read_lines
from morph_allen.files.spreadsheet import unquoted
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.patterns import TagPattern
from morph_allen.morphology.schemes import Scheme, labels_of
from morph_allen.morphology.treebank import Example

_SAMPLED_ROWS = 20_000
# More rows than this teach no more, and the model would carry them all.
MOST_ENTRIES = 100_000
_NAMES = {
    "form": ("form", "word", "token"),
    "lemma": ("lemma",),
    "tags": ("tags", "tag", "bundle", "pos", "feats", "msd"),
}
_BETWEEN_FEATURES = re.compile(r"[;|+,: ]")
# A dictionary's feature implies a label that it comes with in so many words, and in such a share of its words.
_LEAST_WORDS, _LEAST_SHARE = 3, 0.9


class Entry(NamedTuple):
    form: str
    lemma: str
    features: frozenset[str]


def read_dictionary(path: PathLike, forms: Collection[str]) -> list[Entry]:
    """`forms` are the treebank's, in lower case. A large table gives its rows for these, and a sample of others."""
    columns, chance = columns_of(path, forms), random.Random(0)
    features = cache(lambda tags: frozenset(_BETWEEN_FEATURES.split(tags)) - {"", BLANK})
    of_treebank, of_lemmas, others = [], dict[str, Entry](), list[Entry]()
    for count, (number, cells) in enumerate(_rows(path)):
        named = {name: cells[column] for name, column in columns.items() if column < len(cells)}
        if not named.get("form") or not named.get("lemma"):
            raise InputError(f"{path}:{number}: expected a form and a lemma, with a tab between them.")
        form, lemma = normalised([named["form"], named["lemma"]])
        if " " in form and form.lower() not in forms:  # A phrase, such as a compound tense.
            continue
        entry = Entry(form, lemma, features(named.get("tags", "")))
        if form.lower() in forms:
            of_treebank.append(entry)
        elif lemma not in of_lemmas:
            of_lemmas[lemma] = entry
        elif len(others) < MOST_ENTRIES:
            others.append(entry)
        elif (place := chance.randrange(count)) < MOST_ENTRIES:
            others[place] = entry
    firsts = chance.sample(list(of_lemmas.values()), len(of_lemmas))
    entries = [*of_treebank, *firsts, *chance.sample(others, len(others))]
    if len(entries) > MOST_ENTRIES:
        print(f"{path}: learning from {MOST_ENTRIES:,} of its rows.", file=sys.stderr)
    return entries[:MOST_ENTRIES]


def columns_of(path: PathLike, forms: Collection[str]) -> dict[str, int]:
    """By the header or, without one, by what the columns hold: a lemma has several forms, and starts as they do."""
    rows = [cells for _, cells in islice(_rows(path, with_header=True), _SAMPLED_ROWS) if len(cells) > 1]
    if not rows:
        raise InputError(f"{path}:1: expected a form and a lemma in each line, with a tab between them.")
    if not (columns := _named(rows[0])):
        width = min(3, max(map(len, rows)))
        rows = [cells for cells in rows if len(cells) >= width]
        alike = max(combinations(range(width), 2), key=lambda pair: sum(r[pair[0]][:2] == r[pair[1]][:2] for r in rows))
        form, lemma = sorted(alike, key=lambda column: -len({cells[column] for cells in rows}))
        columns = {"form": form, "lemma": lemma} | ({"tags": 3 - form - lemma} if width == 3 else {})
    if not any(normalised(cells[columns["form"] :] or [""])[0].lower() in forms for _, cells in _rows(path)):
        raise InputError(f"{path}: no column matches the treebank's forms. Is it of the same language and script?")
    return columns


def as_examples(entries: list[Entry], annotated: list[Example], scheme: Scheme, treebank: int) -> list[Example]:
    """A sentence of one word for each entry, with as much of a bundle as its tags imply in `annotated`."""
    implied = _implied_labels(entries, annotated)
    bundles = [set(labels_of(own)) for own in {bundle for e in annotated for bundle in e.bundles if bundle}]

    @cache
    def pattern(features: frozenset[str]) -> TagPattern | None:
        labels = set[str]().union(*(implied.get(feature, ()) for feature in features))
        return TagPattern(scheme.bundle(labels)) if labels and any(labels <= own for own in bundles) else None

    return [Example([own.form], [None], [own.lemma], treebank, [pattern(own.features)]) for own in entries]


def _implied_labels(entries: list[Entry], annotated: list[Example]) -> dict[str, set[str]]:
    """Learned from the words that both have. A feature spelt as a label means it, unless they show otherwise."""
    certain: dict[tuple[str, str | None], frozenset[str]] = {}
    for form, lemma, features in entries:
        certain[form.lower(), lemma] = certain.get((form.lower(), lemma), features) & features
    words = {
        (f.lower(), lemma, b) for e in annotated for f, lemma, b in zip(e.forms, e.lemmas, e.bundles, strict=True) if b
    }
    counts, together = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for form, own_lemma, bundle in words:
        for feature in certain.get((form, own_lemma), ()):
            counts[feature] += 1
            together[feature].update(labels_of(bundle))
    known, implied = {label for _, _, bundle in words for label in labels_of(bundle)}, {}
    for feature in set[str]().union(*{entry.features for entry in entries}):
        count, seen = counts[feature], together[feature]
        if feature in known and 2 * seen[feature] >= count:
            implied[feature] = {feature}
        else:
            implied[feature] = {label for label, n in seen.items() if n >= max(_LEAST_WORDS, _LEAST_SHARE * count)}
    return implied


def _rows(path: PathLike, with_header: bool = False) -> Iterator[tuple[int, list[str]]]:
    for number, line in read_lines(path):
        cells = list(map(unquoted, line.split("\t")))
        is_comment = line[0] == "#" and len(cells) == 1
        if not is_comment and (with_header or number > 5 or not _named(cells)):
            yield number, cells


def _named(header: list[str]) -> dict[str, int]:
    found = {name: column for column, cell in enumerate(header) for name, own in _NAMES.items() if cell.lower() in own}
    return found if {"form", "lemma"} <= found.keys() else {}

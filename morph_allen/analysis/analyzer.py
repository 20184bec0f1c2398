"""The one path from words to analyses. Validation, the Predictor, `annotate` and the server all take it."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, repeat
from numbers import Integral
from typing import Any, Protocol

from morph_allen.analysis.analyses import Analyses, by_sentence
from morph_allen.analysis.word import Word
from morph_allen.archive.manifest import Manifest
from morph_allen.corpus import limits
from morph_allen.corpus.text import TextSplitter
from morph_allen.decoding.candidates import CandidateFinder, Candidates
from morph_allen.decoding.queries import Queries
from morph_allen.errors import InputError, unknown_name
from morph_allen.files.paths import PathLike
from morph_allen.morphology.casing import Recaser
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.givens import NOTHING_GIVEN, Given, narrowed
from morph_allen.morphology.user_lexicon import read_user_lexicon
from morph_allen.network.batching import chunks, spans
from morph_allen.network.protocol import Network, predicted_columns

MOST_ANALYSES = 20
_CHUNK_WORDS = 16_000


class Origin(Protocol):
    def archive(self) -> bytes: ...

    def reopening(self) -> tuple[Callable[..., "Analyzer"], tuple[Any, ...]]:
        """A function that opens the model anew, and its arguments."""


class Analyzer:
    """Gives each word of a sentence its lemma and features. One Analyzer is safe to share between threads.

    `treebank` chooses whose conventions to follow, for a model that was trained on several. `lexicon` is the
    path of the user's own entries. `origin` says how to open the model again, which is how an Analyzer is pickled.
    """

    def __init__(
        self,
        network: Network,
        manifest: Manifest,
        treebank: str | None = None,
        lexicon: PathLike | None = None,
        origin: Origin | None = None,
    ) -> None:
        inventory = manifest.inventory
        if treebank is not None and treebank not in inventory.treebanks:
            raise unknown_name("treebank", treebank, inventory.treebanks)
        self.network = network
        self.origin = origin
        self.manifest = manifest
        self.scheme = inventory.scheme
        self.treebank = inventory.treebanks.index(treebank) if treebank else 0
        self.lexicon = manifest.lexicons[self.treebank]
        self.columns = predicted_columns(network, inventory)
        self._user_lexicon = read_user_lexicon(lexicon, self.scheme, set(inventory.labels)) if lexicon else {}
        self._recase = Recaser(inventory.casing, self.lexicon.form_counts)
        self._finders: dict[tuple[int, bool], CandidateFinder] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin is None:
            raise TypeError("only an Analyzer that morph_allen.load opened can be pickled.")
        return *self.origin.reopening(), {"_user_lexicon": self._user_lexicon}

    def analyze(self, words: Sequence[str], top: int = 1) -> list[Word]:
        """Analyses one sentence. With `top` above 1, each word also has up to `top - 1` alternatives."""
        return next(self.analyze_many([words], top))

    def analyze_many(self, sentences: Iterable[Sequence[str]], top: int = 1) -> Iterator[list[Word]]:
        """Analyses sentences lazily, in batches, and yields them in order."""
        check_top(top)
        if not isinstance(sentences, Iterable):
            raise InputError(f"expected sentences, each a list of words, found {type(sentences).__name__}.")
        for chunk in chunks(map(limits.checked_copy, sentences), _CHUNK_WORDS):
            yield from self.analyze_batch(chunk, top=top)

    def analyze_text(self, text: str, top: int = 1) -> list[list[Word]]:
        """Splits raw text into sentences and words, and analyses them."""
        limits.check_text(text)
        return list(self.analyze_many((sentence.forms for sentence in self.splitter.split(text)), top))

    @cached_property
    def splitter(self) -> TextSplitter:
        return TextSplitter(self.manifest.text_rules)

    def analyze_batch(self, sentences: Sequence[Sequence[str]], top: int = 1) -> list[list[Word]]:
        """Analyses checked sentences all at once."""
        lengths = list(map(len, sentences))
        return by_sentence(self.analyze_flat(list(chain.from_iterable(sentences)), lengths, top=top), lengths)

    def analyze_flat(
        self, written: list[str], lengths: list[int], existing: Sequence[Given] = (), top: int = 1
    ) -> Analyses | None:
        """Analyses the words of all sentences, if there are any. `existing` is empty, or has what is given for each."""
        check_top(top)
        if not written:
            return None
        forms = exact = normalised(written)
        if self.manifest.settings.recase:
            forms = list(chain.from_iterable([self._recase(exact[start:end]) for start, end in spans(lengths)]))
        queries = self._queries(exact, forms, existing)
        candidates = self._candidates(forms, lengths, queries, 1)
        analyses = Analyses(written, forms, candidates, self.network, self.manifest, self.lexicon)
        if top > 1:
            analyses.add_alternatives(self._candidates(forms, lengths, queries, top), top)
        return analyses

    def _queries(self, exact: list[str], forms: list[str], existing: Sequence[Given]) -> Queries | None:
        if not self._user_lexicon:
            return Queries([(given,) for given in existing]) if existing else None
        listed, lowered = self._user_lexicon.get, self.manifest.inventory.casing.lower_all(exact)
        entries = [
            listed(own) or listed(recased) or listed(lower) or (NOTHING_GIVEN,)
            for own, recased, lower in zip(exact, forms, lowered, strict=True)
        ]
        if existing:
            return Queries(list(map(narrowed, existing, entries, repeat(self.scheme))))
        return Queries(entries)

    def _candidates(self, forms: list[str], lengths: list[int], queries: Queries | None, top: int) -> Candidates:
        # The probability of a given lemma is looked for among the model's other lemmas.
        with_other_lemmas = top > 1 or queries is not None
        with self._lock:
            if (top, with_other_lemmas) not in self._finders:
                settings = self.manifest.settings.for_alternatives(top) if top > 1 else self.manifest.settings
                # Each finder has its caches, so only one for alternatives is kept.
                self._finders = {(own, others): f for (own, others), f in self._finders.items() if own == 1}
                self._finders[top, with_other_lemmas] = CandidateFinder(
                    self.network, self.manifest.inventory, self.lexicon, settings, self.treebank, with_other_lemmas
                )
            return self._finders[top, with_other_lemmas](forms, lengths, queries)


def check_top(top: object) -> None:
    if isinstance(top, bool) or not isinstance(top, Integral) or not 1 <= int(top) <= MOST_ANALYSES:
        raise InputError(f"'top' must be a whole number from 1 to {MOST_ANALYSES}, not {top!r:.20}.")

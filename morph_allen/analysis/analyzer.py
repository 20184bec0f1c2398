"""The one path from words to analyses. Validation, the Predictor, `annotate` and the server all take it."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

from morph_allen.analysis.analyses import Analyses, by_sentence, spans
from morph_allen.analysis.word import Word
from morph_allen.archive.manifest import Manifest
from morph_allen.corpus import limits
from morph_allen.corpus.files import PathLike
from morph_allen.corpus.sentence import LEMMA
from morph_allen.corpus.text import TextSplitter
from morph_allen.decoding.candidates import CandidateFinder, Candidates, Givens
from morph_allen.errors import InputError, unknown_name
from morph_allen.morphology.casing import Recaser
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.givens import Given, narrowed
from morph_allen.morphology.user_lexicon import read_user_lexicon
from morph_allen.network.batching import chunks
from morph_allen.network.protocol import Network

MOST_ANALYSES = 20
_CHUNK_WORDS = 16_000
_MARGIN_FOR_ALTERNATIVES = 9.0


class Analyzer:
    """Gives each word of a sentence its lemma and features. One Analyzer is safe to share between threads.

    `treebank` chooses whose conventions to follow, for a model that was trained on several. `lexicon` is the
    path of the user's own entries.
    """

    def __init__(
        self, network: Network, manifest: Manifest, treebank: str | None = None, lexicon: PathLike | None = None
    ) -> None:
        inventory = manifest.inventory
        if treebank is not None and treebank not in inventory.treebanks:
            raise unknown_name("treebank", treebank, inventory.treebanks)
        self.network = network
        self.manifest = manifest
        self.scheme = inventory.scheme
        self.treebank = inventory.treebanks.index(treebank) if treebank else 0
        self.lexicon = manifest.lexicons[self.treebank]
        self.columns = [
            c for c in inventory.columns if (network.lemma_alphabet if c == LEMMA else network.tag_alphabet)
        ]
        self._user_lexicon = read_user_lexicon(lexicon, self.scheme, set(inventory.labels)) if lexicon else {}
        self._recase = Recaser(inventory.casing, self.lexicon.form_counts)
        self._finders: dict[int, CandidateFinder] = {}
        self._lock = threading.Lock()

    def analyze(self, words: Sequence[str], top: int = 1) -> list[Word]:
        """Analyses one sentence. With `top` above 1, each word also has up to `top - 1` alternatives."""
        return next(self.analyze_many([words], top))

    def analyze_many(self, sentences: Iterable[Sequence[str]], top: int = 1) -> Iterator[list[Word]]:
        """Analyses sentences lazily, in batches, and yields them in order."""
        for chunk in chunks(sentences, _CHUNK_WORDS):
            for forms in chunk:
                limits.check_forms(forms)
            yield from self.analyze_batch(chunk, top=top)

    def analyze_text(self, text: str, top: int = 1) -> list[list[Word]]:
        """Splits raw text into sentences and words, and analyses them."""
        return list(self.analyze_many((sentence.forms for sentence in self.splitter.split(text)), top))

    @cached_property
    def splitter(self) -> TextSplitter:
        return TextSplitter(self.manifest.text_rules)

    def analyze_batch(self, sentences: Sequence[Sequence[str]], top: int = 1) -> list[list[Word]]:
        """Analyses checked sentences all at once."""
        lengths = list(map(len, sentences))
        return by_sentence(self.analyze_flat(list(chain.from_iterable(sentences)), lengths, top=top), lengths)

    def analyze_flat(
        self, written: list[str], lengths: list[int], existing: Sequence[Given | None] = (), top: int = 1
    ) -> Analyses | None:
        """Analyses the words of all sentences, if there are any. `existing` is empty, or has what is given for each."""
        if not 1 <= top <= MOST_ANALYSES:
            raise InputError(f"the number of analyses must be from 1 to {MOST_ANALYSES}, not {top}.")
        if not written:
            return None
        exact = normalised(written)
        forms = list(chain.from_iterable([self._recase(exact[start:end]) for start, end in spans(lengths)]))
        givens = self._givens(exact, forms, existing)
        candidates = self._candidates(forms, lengths, givens, 1)
        analyses = Analyses(written, forms, candidates, self.network, self.manifest, self.lexicon)
        if top > 1:
            analyses.add_alternatives(self._candidates(forms, lengths, givens, top), top)
        return analyses

    def _givens(self, exact: list[str], forms: list[str], existing: Sequence[Given | None]) -> Givens:
        if not (existing or self._user_lexicon):
            return {}
        listed, lower = self._user_lexicon.get, self.manifest.inventory.casing.lower
        givens = {}
        for position, form in enumerate(exact):
            entries = listed(form) or listed(forms[position]) or listed(lower(form), [])
            if allowed := narrowed(existing[position] if existing else None, entries, self.scheme):
                givens[position] = allowed
        return givens

    def _candidates(self, forms: list[str], lengths: list[int], givens: Givens, top: int) -> Candidates:
        with self._lock:
            if top not in self._finders:
                settings = self.manifest.settings
                if top > 1:
                    lemma_beam, lemma_margin = max(top, settings.lemma_beam), max(4.0, settings.lemma_margin)
                    settings = replace(settings, lemma_beam=lemma_beam, lemma_margin=lemma_margin)
                    settings = replace(settings, bundle_beam=top, bundle_margin=_MARGIN_FOR_ALTERNATIVES)
                self._finders = {key: finder for key, finder in self._finders.items() if key == 1}
                self._finders[top] = CandidateFinder(
                    self.network, self.scheme, self.lexicon, settings, self.treebank, top > 1
                )
            return self._finders[top](forms, lengths, givens)

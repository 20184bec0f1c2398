"""The one path from words to analyses. Validation, the Predictor, `annotate` and the server all take it."""

import threading
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, pairwise, repeat

import numpy as np

from morph_allen.analysis.batching import chunks
from morph_allen.analysis.calibration import Evidence
from morph_allen.analysis.candidates import CandidateFinder, Candidates, Givens
from morph_allen.analysis.manifest import Manifest
from morph_allen.analysis.network import Network
from morph_allen.analysis.search import best_of_each
from morph_allen.analysis.word import Word
from morph_allen.corpus import limits
from morph_allen.corpus.files import PathLike
from morph_allen.corpus.sentence import LEMMA
from morph_allen.corpus.text import TextSplitter
from morph_allen.errors import InputError, unknown_name
from morph_allen.morphology.casing import Recaser
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.givens import Given, narrowed
from morph_allen.morphology.user_lexicon import read_user_lexicon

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

    def analyze_batch(
        self, sentences: Sequence[Sequence[str]], existing: Sequence[Given | None] = (), top: int = 1
    ) -> list[list[Word]]:
        """Analyses checked sentences all at once. `existing`, if not empty, has what is given for each word."""
        if not 1 <= top <= MOST_ANALYSES:
            raise InputError(f"the number of analyses must be from 1 to {MOST_ANALYSES}, not {top}.")
        lengths = list(map(len, sentences))
        words = (
            self.analyze_flat(list(chain.from_iterable(sentences)), lengths, existing, top)[0] if any(lengths) else []
        )
        return [words[start:end] for start, end in _spans(lengths)]

    def analyze_flat(
        self, written: list[str], lengths: list[int], existing: Sequence[Given | None] = (), top: int = 1
    ) -> tuple[list[Word], Evidence]:
        """The analyses of all words in one list, and the evidence behind their confidences."""
        exact = normalised(written)
        forms = list(chain.from_iterable(self._recase(exact[start:end]) for start, end in _spans(lengths)))
        givens = self._givens(exact, forms, existing)
        candidates = self._candidates(forms, lengths, givens, 1)
        bundles, lemmas, evidence = self._choose(forms, candidates)
        calibration, confidences = self.manifest.calibration, np.ones(len(forms))
        if self.network.tag_alphabet:
            confidences *= calibration.bundle_confidence(evidence)
        if self.network.lemma_alphabet:
            confidences *= calibration.lemma_confidence(evidence)
        tags = zip(*map(self.scheme.tags, bundles), strict=True)
        fields = zip(written, self._styled(lemmas), *tags, confidences.tolist(), repeat(()))
        # Built without a Python call for each word.
        words = list(map(tuple.__new__, repeat(Word), fields))
        if top > 1:
            words = self._with_alternatives(words, self._candidates(forms, lengths, givens, top), top)
        return words, evidence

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
                self._finders[top] = CandidateFinder(self.network, self.scheme, self.lexicon, settings, self.treebank)
            return self._finders[top](forms, lengths, givens)

    def _choose(self, forms: list[str], candidates: Candidates) -> tuple[list[str], list[str], Evidence]:
        """Picks each word's bundle, by its own probability and by how well its lemmas are attested."""
        owners, probabilities = np.array(candidates.owners), np.array(candidates.probabilities)
        lemmas, *measures, _ = zip(*candidates.lemmas, strict=True)
        lemma_probabilities, in_lexicon, known, attested = np.array(measures, dtype=float)
        weights = probabilities * attested
        chosen = best_of_each(owners, weights, np.ones(len(forms))) if len(owners) > len(forms) else owners.argsort()
        # What the search pruned keeps the weight that it would have had beside the weakest lemma evidence kept.
        least = np.full(len(forms), np.inf)
        np.minimum.at(least, owners, attested)
        pruned = (1 - np.bincount(owners, probabilities)).clip(0)
        totals = np.bincount(owners, weights) + pruned * least
        seen = np.array(self.lexicon.has_each(forms), dtype=float)
        evidence = Evidence(
            weights[chosen] / totals, lemma_probabilities[chosen], seen, in_lexicon[chosen], known[chosen]
        )
        positions = chosen.tolist()
        return [candidates.bundles[at] for at in positions], [lemmas[at] for at in positions], evidence

    def _with_alternatives(self, words: list[Word], candidates: Candidates, top: int) -> list[Word]:
        """The alternatives share what is left of the best analysis's confidence."""
        options: list[dict[tuple[str, str], float]] = [{} for _ in words]
        for owner, bundle, probability, lemmas in zip(*candidates, strict=True):
            for lemma, share in ((lemmas.best, lemmas.probability), *lemmas.others):
                options[owner][lemma, bundle] = options[owner].get((lemma, bundle), 0.0) + probability * share
        extended = []
        for word, found in zip(words, options, strict=True):
            lemmas_found = self._styled([lemma for lemma, _ in found])
            ranked = [
                Word(word.form, x, *self.scheme.tags(b), p)
                for x, ((_, b), p) in zip(lemmas_found, found.items(), strict=True)
            ]
            others = sorted((other for other in ranked if other[:6] != word[:6]), key=lambda other: -other.confidence)
            rest = 1 - sum(other.confidence for other in ranked if other[:6] == word[:6])
            scale = (1 - word.confidence) / max(rest, sum(other.confidence for other in others), 1e-9)
            scaled = [Word(*other[:6], min(other.confidence * scale, word.confidence)) for other in others[: top - 1]]
            extended.append(Word(*word[:7], tuple(scaled)))
        return extended

    def _styled(self, lemmas: list[str]) -> list[str]:
        if self.manifest.inventory.decomposed:
            return [unicodedata.normalize("NFD", lemma) for lemma in lemmas]
        return lemmas


def _spans(lengths: list[int]) -> Iterator[tuple[int, int]]:
    return pairwise(accumulate(lengths, initial=0))

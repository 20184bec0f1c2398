"""How a model searches. A recipe sets these under `model.search`."""

from dataclasses import dataclass

from morph_allen.errors import InputError


@dataclass(frozen=True)
class SearchSettings:
    """The defaults are plain greedy decoding. A margin is a distance from the best hypothesis in log-probability."""

    batch_words: int = 1000
    bundle_beam: int = 1
    bundle_margin: float = 0.0
    lemma_beam: int = 1
    lemma_margin: float = 0.0
    # A form and bundle seen in training take their commonest lemma.
    use_lexicon: bool = False
    # Added to the log-probability of a lemma seen in training.
    # With a beam of bundles, it also counts for the bundle that led to the lemma.
    known_lemma_bonus: float = 0.0
    # Below this probability the decoder's lemma gives way to the form itself.
    min_lemma_probability: float = 0.0

    def __post_init__(self) -> None:
        if not (1 <= self.batch_words <= 32_768 and 1 <= self.bundle_beam <= 100 and 1 <= self.lemma_beam <= 100):
            raise InputError("model.search: batch_words must be from 1 to 32,768, and a beam from 1 to 100.")

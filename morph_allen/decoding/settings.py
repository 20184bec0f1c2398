"""How a model searches. A recipe sets these under `model.search`."""

from dataclasses import dataclass, replace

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
    # Before the network: each form is read as the treebank would have typed it.
    fold: bool = True
    # Also before it: a sentence in capitals is read as if its words had their usual case.
    recase: bool = True
    # The share of training sentences that are put in small letters, and marked so for the encoder's `clue_embedder`.
    # A network that has learned from such reads every sentence whose case says nothing in that way.
    caseless_rate: float = 0.0
    # After it: a lemma that the treebank gives no grounds for gives way to the next best, or to the form.
    grounded_lemmas: bool = True

    def __post_init__(self) -> None:
        if not (1 <= self.batch_words <= 32_768 and 1 <= self.bundle_beam <= 100 and 1 <= self.lemma_beam <= 100):
            raise InputError("model.search: batch_words must be from 1 to 32,768, and a beam from 1 to 100.")

    def for_alternatives(self, top: int) -> "SearchSettings":
        """Beams that are wide enough to find `top` analyses even where the model is sure."""
        wide = replace(self, bundle_beam=top, bundle_margin=9.0)
        return (
            wide if self.lemma_beam >= top else replace(wide, lemma_beam=top, lemma_margin=max(4.0, self.lemma_margin))
        )

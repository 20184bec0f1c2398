"""A spaCy pipeline component: `nlp.add_pipe("morph_allen", config={"model": "RUN"})`."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Token
from spacy.util import minibatch

import morph_allen
from morph_allen.corpus.sentence import LEMMA

_UPOS_OF_UNIMORPH = {
    **{name: name for name in ("ADJ", "ADP", "ADV", "AUX", "DET", "INTJ", "NUM", "PART")},
    "N": "NOUN",
    "PRO": "PRON",
    "PROPN": "PROPN",
    "ART": "DET",
    "CONJ": "CCONJ",
    "COMP": "SCONJ",
    **dict.fromkeys(("V", "V.PTCP", "V.CVB", "V.MSDR"), "VERB"),
}


class MorphAllenComponent:
    """Fills `lemma_`, `pos_` and `morph`, and `tag_` where the model predicts XPOS.

    spaCy's `morph` needs names and values, so a UniMorph bundle becomes `UniMorph=N,PL`.
    """

    def __init__(self, analyzer: "morph_allen.Analyzer") -> None:
        self._analyzer = analyzer

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            spans = [span for doc in batch for span in (doc.sents if doc.has_annotation("SENT_START") else [doc])]
            sentences = [[token for token in span if not token.is_space] for span in spans]
            forms = ([" ".join(token.text.split()) for token in tokens] for tokens in sentences)
            for tokens, words in zip(sentences, self._analyzer.analyze_many(forms), strict=True):
                for token, word in zip(tokens, words, strict=True):
                    self._fill(token, word)
            yield from batch

    def _fill(self, token: Token, word: "morph_allen.Word") -> None:
        if LEMMA in self._analyzer.columns:
            token.lemma_ = word.lemma
        if word.upos:
            token.pos_ = word.upos if word.upos in IDS else "X"
            token.tag_ = word.xpos or token.tag_
            token.set_morph(word.feats)
        elif self._analyzer.columns != [LEMMA]:
            known = [_UPOS_OF_UNIMORPH[feature] for feature in word.features if feature in _UPOS_OF_UNIMORPH]
            token.pos_ = known[0] if known else "PUNCT" if token.is_punct else "X"
            token.set_morph({"UniMorph": ",".join(word.features)} if word.features else {})


@Language.factory(
    "morph_allen",
    default_config={"treebank": None, "lexicon": None},
    assigns=["token.lemma", "token.pos", "token.morph", "token.tag"],
)
def make_component(
    nlp: Language, name: str, model: str, treebank: str | None, lexicon: str | None
) -> MorphAllenComponent:
    return MorphAllenComponent(morph_allen.load(model, treebank=treebank, lexicon=lexicon))

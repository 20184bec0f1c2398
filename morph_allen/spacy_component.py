"""A spaCy pipeline component: `nlp.add_pipe("morph_allen", config={"model": "RUN"})`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Token
from spacy.util import minibatch

import morph_allen
from morph_allen.analysis.annotation import annotate, by_token
from morph_allen.archive.members import ARCHIVE_NAME
from morph_allen.corpus.sentence import FEATS, LEMMA, Sentence
from morph_allen.files.paths import opener_for
from morph_allen.files.writing import replacing
from morph_allen.morphology.schemes import UD
from morph_allen.splitting.sentences import expanded

_LEXICON_NAME = "lexicon.tsv"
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

    def __init__(self, model: str, treebank: str | None, lexicon: str | None, device: str | None) -> None:
        self._model, self._lexicon = model, lexicon
        self._options: dict[str, Any] = {"treebank": treebank, "device": device}
        self._loaded: morph_allen.Analyzer | None = None
        self._lexicon_contents: bytes | None = None
        # A saved pipeline names paths that another machine lacks. It brings its own copies, to `from_disk`.
        with suppress(morph_allen.InputError, OSError):
            self._load()

    def to_disk(self, path: Path, exclude: Iterable[str] = ()) -> None:
        origin = self._analyzer.origin
        assert origin is not None
        for name, contents in ((ARCHIVE_NAME, origin.archive()), (_LEXICON_NAME, self._lexicon_contents)):
            if contents is not None:
                with replacing(Path(path, name)) as partial:
                    partial.write_bytes(contents)

    def from_disk(self, path: Path, exclude: Iterable[str] = ()) -> "MorphAllenComponent":
        if Path(path, ARCHIVE_NAME).exists():
            self._model, self._lexicon = str(path), self._lexicon and str(Path(path, _LEXICON_NAME))
            self._load()
        return self

    @property
    def _analyzer(self) -> "morph_allen.Analyzer":
        return self._loaded or self._load()

    def _load(self) -> "morph_allen.Analyzer":
        self._loaded = morph_allen.load(self._model, lexicon=self._lexicon, **self._options)
        if self._lexicon:
            with opener_for(self._lexicon)(self._lexicon, "rb") as file:
                self._lexicon_contents = file.read()
        return self._loaded

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            spans = [span for doc in batch for span in (doc.sents if doc.has_annotation("SENT_START") else [doc])]
            sentences = [[token for token in span if not token.is_space] for span in spans]
            given = [Sentence.of_forms(" ".join(token.text.split()) for token in tokens) for tokens in sentences]
            analysed = expanded(given, self._analyzer.splitter)
            for tokens, sentence, words in zip(sentences, analysed, annotate(self._analyzer, analysed), strict=True):
                for token, word in zip(tokens, by_token(sentence, words), strict=True):
                    self._fill(token, word)
            yield from batch

    def _fill(self, token: Token, word: "morph_allen.Word") -> None:
        if LEMMA in self._analyzer.columns:
            token.lemma_ = word.lemma
        if word.xpos:
            token.tag_ = word.xpos
        if word.upos:
            token.pos_ = word.upos if word.upos in IDS else "X"
        if FEATS not in self._analyzer.columns:
            return
        if self._analyzer.scheme is UD:
            token.set_morph(word.feats)
            return
        token.set_morph({"UniMorph": ",".join(word.features)} if word.features else {})
        if not word.upos:
            known = [_UPOS_OF_UNIMORPH[feature] for feature in word.features if feature in _UPOS_OF_UNIMORPH]
            token.pos_ = known[0] if known else "PUNCT" if token.is_punct else "X"


@Language.factory(
    "morph_allen",
    default_config={"treebank": None, "lexicon": None, "device": None},
    assigns=["token.lemma", "token.pos", "token.morph", "token.tag"],
)
def make_component(
    nlp: Language, name: str, model: str, treebank: str | None, lexicon: str | None, device: str | None
) -> MorphAllenComponent:
    return MorphAllenComponent(model, treebank, lexicon, device)

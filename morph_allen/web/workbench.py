"""What the page asks for. The browser keeps each sentence as CoNLL-U, so the server keeps nothing."""

import re
from itertools import islice
from typing import Any

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.annotation import annotate
from morph_allen.analysis.word import Word
from morph_allen.annotating.formats import OUTPUTS, format_of, writer_named
from morph_allen.annotating.formats.interface import Annotated, Options
from morph_allen.corpus import conllu, limits
from morph_allen.corpus.plain_text import markup_in
from morph_allen.corpus.sentence import BLANK, FEATS, FORM, LEMMA, UPOS, XPOS, Row, Sentence
from morph_allen.corpus.ud_catalogue import treebank_named
from morph_allen.errors import InputError, unknown_name
from morph_allen.files.paths import stem
from morph_allen.files.reading import Block
from morph_allen.morphology.glossary import spelt_out
from morph_allen.morphology.schemes import fault_in_feats, labels_of, parts_of_speech_first, recognise
from morph_allen.splitting.layout import LINE_BREAK
from morph_allen.web.attention import attention_maps

PAGE_WORDS = 5000
TOO_LONG = f"the page takes up to {PAGE_WORDS:,} words. For more, use morph-allen annotate."

_CHOICES = 4
_EXAMPLE_WORDS = 6
_COLUMNS = {"lemma": LEMMA, "upos": UPOS, "xpos": XPOS, "feats": FEATS}
_Json = dict[str, Any]


class Workbench:
    def __init__(self, analyzer: Analyzer, example: str | None = None) -> None:
        self._analyzer, self._example = analyzer, example

    def model(self) -> _Json:
        analyzer = self._analyzer
        name = analyzer.manifest.inventory.treebanks[analyzer.treebank]
        treebank = treebank_named(analyzer.manifest.text_rules.language)
        alphabet = analyzer.network.tag_alphabet
        return {
            "name": name,
            "language": treebank.language if treebank else None,
            "scheme": analyzer.scheme.title,
            "columns": [key for key, column in _COLUMNS.items() if column in analyzer.columns],
            "example": self._example or self._common_words(),
            "may_attend": alphabet is not None and alphabet.ends != alphabet.size,
            "too_long": TOO_LONG,
        }

    def explain(self, asked: Any) -> _Json:
        """Analyses `sentence`, which is raw text or CoNLL-U. What CoNLL-U already holds is kept."""
        text, name = _field(asked, "sentence", str), re.sub(r"[\s/]", "", _field(asked, "name", str, "stdin"))
        markup = markup_in(text) or format_of(name)
        if markup == "xml":
            raise InputError("this is XML. The page reads plain text and CoNLL-U; morph-allen annotate reads XML too.")
        if markup == "conllu":
            sentences = _parsed(text, name)
            recognise(sentences, name, expected=self._analyzer.scheme)
        else:
            _check_length(len(text.split()))
            sentences = list(self._analyzer.sentences_in(text, stem(name)))
        _check_length(sum(len(sentence.words) for sentence in sentences))
        choices = annotate(self._analyzer, [sentence.copy() for sentence in sentences], top=_CHOICES)
        analyses = annotate(self._analyzer, sentences, keep_existing=markup == "conllu")
        return {"sentences": list(map(self._described, sentences, analyses, choices))}

    def correct(self, asked: Any) -> _Json:
        """Gives the word at `position` the `values`. Without a lemma among them, it gets that of its new tags."""
        (sentence, position), values = self._word_in(asked), _field(asked, "values", dict)
        row, scheme = sentence.words[position], self._analyzer.scheme
        for key, column in _COLUMNS.items():
            value = _field(values, key, str, BLANK if column == LEMMA else row[column]).strip() or BLANK
            if re.search(r"[\t\r\n]" if column == LEMMA else r"\s", value):
                raise InputError(f"the {key} may hold no {'tab or line break' if column == LEMMA else 'space'}.")
            row[column] = value
        if cause := fault_in_feats(row[FEATS], scheme):
            raise InputError(cause)
        row[FEATS] = scheme.tags(scheme.read(row)).feats
        if row[LEMMA] == BLANK and "lemma" not in values:
            row[LEMMA] = annotate(self._analyzer, [sentence.copy()], keep_existing=True)[0][position].lemma
        unknown = set(labels_of(scheme.read(row))).difference(self._analyzer.manifest.inventory.labels)
        return {
            "conllu": conllu.serialize(sentence),
            "analysis": _analysis(self._word(row)),
            "unknown": sorted(unknown),
        }

    def export(self, asked: Any) -> _Json:
        """The sentences of `conllu` in the `format` of that name, as `annotate` writes it."""
        if (name := _field(asked, "format", str)) not in OUTPUTS:
            raise unknown_name("format", name, OUTPUTS)
        writer, source = writer_named(name, Options()), stem(_field(asked, "name", str, "stdin"))
        pieces = (
            Annotated(writer.sentence(sentence, list(map(self._word, sentence.words)), source, ()))
            for sentence in _parsed(_field(asked, "conllu", str), source)
        )
        text = "".join(piece.text for piece in writer.around_input(pieces, source))
        return {"text": writer.signature + writer.opening(()) + text + writer.closing, "suffix": writer.suffix}

    def attention(self, asked: Any) -> _Json:
        sentence, position = self._word_in(asked)
        bundle = self._analyzer.scheme.read(sentence.words[position])
        return {"maps": attention_maps(self._analyzer, sentence.forms, position, bundle)}

    def _described(self, sentence: Sentence, words: list[Word], choices: list[Word]) -> _Json:
        described = [
            {
                "form": word.form,
                "analysis": _analysis(self._word(row)._replace(confidence=word.confidence)),
                "choices": list(map(_analysis, (best, *best.alternatives))),
            }
            for row, word, best in zip(sentence.words, words, choices, strict=True)
        ]
        tokens = [{"form": token.row[FORM], "size": len(token.words)} for token in sentence.tokens()]
        return {"conllu": conllu.serialize(sentence), "tokens": tokens, "words": described}

    def _word(self, row: Row) -> Word:
        upos, xpos = (None if tag == BLANK else tag for tag in (row[UPOS], row[XPOS]))
        features = tuple(self._analyzer.scheme.features(row[FEATS]))
        return Word(row[FORM], row[LEMMA], features, upos, xpos, row[FEATS], confidence=1.0)

    def _word_in(self, asked: Any) -> tuple[Sentence, int]:
        sentences, position = _parsed(_field(asked, "conllu", str), "conllu"), _field(asked, "position", int)
        if len(sentences) != 1 or not 0 <= position < len(sentences[0].words):
            raise InputError("expected one sentence, and the position of one of its words.")
        return sentences[0], position

    def _common_words(self) -> str:
        """A model holds no sentence of its treebank, which may be private."""
        longer = (form for form in self._analyzer.lexicon.forms() if form.isalpha() and len(form) > 3)
        return " ".join(islice(longer, _EXAMPLE_WORDS)) or " ".join(
            islice(self._analyzer.lexicon.forms(), _EXAMPLE_WORDS)
        )


def _analysis(word: Word) -> _Json:
    """`labels` has each code with its plain words, the part of speech first."""
    codes = [f"UPOS={word.upos}"] * bool(word.upos) + list(word.features) + [f"XPOS={word.xpos}"] * bool(word.xpos)
    labels = [{"code": code, "words": spelt_out(code)} for code in parts_of_speech_first(codes)]
    values = {"lemma": word.lemma, "upos": word.upos or BLANK, "xpos": word.xpos or BLANK, "feats": word.feats}
    return {"values": values, "labels": labels, "confidence": round(word.confidence, 4)}


def _field(asked: Any, name: str, kind: type, default: Any = None) -> Any:
    value = asked.get(name, default) if isinstance(asked, dict) else None
    if not isinstance(value, kind):
        raise InputError(f'expected an object with "{name}", of the type {kind.__name__}.')
    if isinstance(value, str):
        limits.check_text(value)
    return value


def _parsed(text: str, name: str) -> list[Sentence]:
    sentences = conllu.parse(Block(name, 1, 0, LINE_BREAK.sub("\n", text)))
    _check_length(sum(len(sentence.words) for sentence in sentences))
    return sentences


def _check_length(words: int) -> None:
    if words > PAGE_WORDS:
        raise InputError(TOO_LONG)

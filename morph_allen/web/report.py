"""The error report: one HTML page that needs no other file."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from morph_allen.archive import members
from morph_allen.archive.members import MANIFEST_NAME
from morph_allen.corpus.word_table import read_treebank
from morph_allen.files.paths import as_text
from morph_allen.files.writing import refuse_inputs, writing
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.glossary import spelt_out
from morph_allen.morphology.schemes import UD, Scheme, parts_of_speech_first
from morph_allen.scoring.breakdown import Breakdown, Confusion
from morph_allen.scoring.comparison import Comparison
from morph_allen.scoring.metrics import TITLES, Scorer

_CONFUSIONS_SHOWN = 20


def write_report(gold: str, predicted: str, out: str, train: str | None, model: str | None) -> dict[str, float]:
    """Returns the scores. Seen words are those of `model` or `train`, or of a training file beside `gold`."""
    comparison = Comparison(gold, predicted)
    scheme, seen_in = comparison.scheme, model or train or _training_file_beside(gold)
    refuse_inputs([out], [gold, predicted, train, seen_in, model and members.locate(model)])
    if not seen_in:
        print("To tell seen words from unseen ones in the report, give --train or --model.", file=sys.stderr)
    counts = _counts_in_model(model) if model else _counts_in_file(seen_in, scheme) if seen_in else None
    scorer, breakdown = Scorer(scheme), Breakdown(scheme, counts)
    for stretch in comparison:
        scorer.add(stretch)
        breakdown.add(stretch)
    scorer.print_notes()
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("templates/report.html").render(
        gold=as_text(Path(gold).name),
        predicted=as_text(Path(predicted).name),
        seen_in=seen_in and as_text(Path(seen_in).name),
        scores={TITLES[name]: score for name, score in scorer.scores().items()},
        kinds={kind: found for kind, found in breakdown.kinds.items() if found},
        features=sorted(breakdown.features.items(), key=lambda item: (-item[1]["gold"], item[0])),
        in_words=lambda features: _in_words(features, scheme),
        splitting_confusions=_commonest(breakdown.splitting_confusions),
        bundle_confusions=_commonest(breakdown.bundle_confusions),
        lemma_confusions=_commonest(breakdown.lemma_confusions),
    )
    with writing(out) as file:
        file.write(page)
    return scorer.scores()


def _in_words(features: Iterable[str], scheme: Scheme) -> list[tuple[str, str]]:
    """Each feature's plain words and its code, the part of speech first."""
    labels = (f"UPOS={feature}" if scheme is UD and "=" not in feature else feature for feature in sorted(features))
    return [(spelt_out(label), label.removeprefix("UPOS=")) for label in parts_of_speech_first(labels)]


def _commonest(confusions: Mapping[Any, Confusion]) -> list[tuple[Any, Confusion]]:
    return sorted(confusions.items(), key=lambda item: -item[1].count)[:_CONFUSIONS_SHOWN]


def _training_file_beside(gold: str) -> str | None:
    path = Path(gold)
    name = re.sub(r"(dev|test)(?=\.conllu)", "train", path.name)
    return str(path.with_name(name)) if name != path.name and path.with_name(name).is_file() else None


def _counts_in_file(path: str, scheme: Scheme) -> Mapping[str, int]:
    pairs = {
        pair for s in read_treebank(path) for pair in zip(normalised(s.forms), map(scheme.read, s.words), strict=True)
    }
    return Counter(form for form, _ in pairs)


def _counts_in_model(model: str) -> Mapping[str, int]:
    from morph_allen.archive.manifest import Manifest

    with members.damage_reported(model, Exception):
        stored = members.read_members(model, (MANIFEST_NAME,), needed=MANIFEST_NAME) or {}
        lexicon = Manifest.parse(stored[MANIFEST_NAME]).lexicons[0]
    return {form: lexicon.bundle_count(form) for form in lexicon.form_counts()}

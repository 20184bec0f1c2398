"""`morph-allen score`: compares predicted CoNLL-U with gold."""

import argparse
import json

from morph_allen.scoring.comparison import score_files
from morph_allen.scoring.metrics import format_scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", metavar="GOLD")
    add("predicted", metavar="PREDICTED")
    add("--json", action="store_true", help="print the scores as JSON")
    add("--report", metavar="OUT.html", help="write a page that breaks the errors down")
    add("--train", help="the training file, from which the report tells seen words; found beside GOLD by default")
    add("--model", help="a model, from which the report tells seen words")


def run(args: argparse.Namespace) -> None:
    if args.report:
        from morph_allen.web.report import write_report

        scores = write_report(args.gold, args.predicted, args.report, args.train, args.model)
    else:
        scores = score_files(args.gold, args.predicted)
    print(json.dumps(scores, indent=2) if args.json else format_scores(scores))

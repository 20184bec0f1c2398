"""`morph-allen score`: compares predicted CoNLL-U with gold."""

import argparse
import json

from morph_allen.errors import InputError
from morph_allen.files.paths import is_pipe
from morph_allen.files.writing import refuse_inputs
from morph_allen.scoring.comparison import score_files
from morph_allen.scoring.metrics import format_scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", metavar="GOLD")
    add("predicted", metavar="PREDICTED")
    add("--json", action="store_true", help="print the scores as JSON")
    add(
        "--against",
        metavar="OTHER",
        help="another system's output: gives the difference, with an interval and a p-value",
    )
    add("--report", metavar="OUT.html", help="write a page that breaks the errors down")
    add("--train", help="the training file, from which the report tells seen words; found beside GOLD by default")
    add("--model", help="a model, from which the report tells seen words")


def run(args: argparse.Namespace) -> None:
    if args.against:
        refuse_inputs([args.report] if args.report else [], [args.against])
        if pipes := list(filter(is_pipe, (args.gold, args.predicted))):
            raise InputError(f"{pipes[0]}: --against reads this twice, so it must be a file.")
    if args.report:
        from morph_allen.web.report import write_report

        scores = write_report(args.gold, args.predicted, args.report, args.train, args.model)
    else:
        scores = score_files(args.gold, args.predicted)
    if args.against:
        from morph_allen.scoring.significance import differences, format_differences

        found = differences(args.gold, args.predicted, args.against)
        as_json = scores | {"against": {name: own._asdict() for name, own in found.items()}}
        print(json.dumps(as_json, indent=2) if args.json else format_differences(found))
    else:
        print(json.dumps(scores, indent=2) if args.json else format_scores(scores))

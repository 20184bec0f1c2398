"""AllenNLP's commands with its own options, made safe for the user's files and fit for a pipeline."""

import argparse
import json
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from allennlp.commands import Subcommand
from allennlp.commands.build_vocab import BuildVocab
from allennlp.commands.evaluate import Evaluate, evaluate_from_args
from allennlp.commands.find_learning_rate import FindLearningRate
from allennlp.commands.predict import Predict
from allennlp.commands.train import Train, train_model_from_args
from allennlp.common import Params
from allennlp.common.file_utils import cached_path
from allennlp.models import load_archive
from allennlp.predictors import Predictor
from allennlp.training.util import make_vocab_from_params
from more_itertools import chunked

from morph_allen.archive.members import ARCHIVE_NAME
from morph_allen.errors import InputError
from morph_allen.files.paths import STANDARD_STREAM
from morph_allen.files.reading import read_lines
from morph_allen.files.writing import is_stream, refuse_inputs, replacing, writing
from morph_allen.framework.learning_rates import find_learning_rate
from morph_allen.training.config_errors import config_errors_located


class _Replacement(Subcommand):
    """Keeps the options of the command that it replaces, and calls `run`."""

    defaults: dict[str, Any] = {}

    def add_subparser(self, parser: Any) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        subparser.set_defaults(func=self.run, **self.defaults)
        return subparser

    def run(self, args: argparse.Namespace) -> None:
        raise NotImplementedError


@Subcommand.register("train", exist_ok=True)
class _Train(_Replacement, Train):
    def run(self, args: argparse.Namespace) -> None:
        with config_errors_located(args.param_path):
            train_model_from_args(args)


@Subcommand.register("find-lr", exist_ok=True)
class _FindLearningRate(_Replacement, FindLearningRate):
    def run(self, args: argparse.Namespace) -> None:
        with config_errors_located(args.param_path):
            find_learning_rate(args)


@Subcommand.register("build-vocab", exist_ok=True)
class _BuildVocab(_Replacement, BuildVocab):
    def run(self, args: argparse.Namespace) -> None:
        if not args.output_path.endswith(".tar.gz"):
            raise InputError(f"{args.output_path}: the name must end in .tar.gz.")
        if Path(args.output_path).exists() and not args.force:
            raise InputError(f"{args.output_path}: already exists. Use --force to replace it.")
        with config_errors_located(args.param_path), tempfile.TemporaryDirectory() as folder:
            make_vocab_from_params(Params.from_file(args.param_path, args.overrides), folder)
            with replacing(args.output_path) as partial, tarfile.open(partial, "w:gz") as archive:
                for path in Path(folder, "vocabulary").glob("*.txt"):
                    archive.add(path, path.name)
        print("Saved. A config can name it as its vocabulary:", file=sys.stderr)
        print(json.dumps({"type": "from_files", "directory": str(Path(args.output_path).resolve())}))


@Subcommand.register("evaluate", exist_ok=True)
class _Evaluate(_Replacement, Evaluate):
    def run(self, args: argparse.Namespace) -> None:
        named = {
            option: paths.split(",")
            for option in ("output_file", "predictions_output_file")
            if (paths := getattr(args, option))
        }
        refuse_inputs(
            [path for paths in named.values() for path in paths], [*_model_files(args), *args.input_file.split(",")]
        )
        with ExitStack() as stack:
            for option, paths in named.items():
                if args.auto_names == "NONE" and not any(map(is_stream, map(Path, paths))):
                    setattr(args, option, ",".join(str(stack.enter_context(replacing(path))) for path in paths))
            metrics = evaluate_from_args(args)
        print(json.dumps(metrics, indent=2))


@Subcommand.register("predict", exist_ok=True)
class _Predict(_Replacement, Predict):
    """Its only output is the predictions, in UTF-8."""

    defaults = {"batch_size": 1024}

    def run(self, args: argparse.Namespace) -> None:
        out = args.output_file or STANDARD_STREAM
        refuse_inputs([out], _model_files(args))
        archive = load_archive(args.archive_file, args.cuda_device, args.overrides, args.weights_file)
        options = json.loads(args.predictor_args.strip() or "{}")
        predictor = Predictor.from_archive(archive, args.predictor, args.dataset_reader_choice, extra_args=options)
        path = args.input_file if args.input_file == STANDARD_STREAM else cached_path(args.input_file)
        if args.use_dataset_reader:
            reader = (
                archive.dataset_reader if args.dataset_reader_choice == "train" else archive.validation_dataset_reader
            )
            head = {"force_task": args.multitask_head} if args.multitask_head else {}
            inputs, predict = reader.read(path, **head), predictor.predict_batch_instance
        else:
            inputs, predict = _json_lines(predictor, path), predictor.predict_batch_json
        with writing(out) as file:
            for batch in chunked(inputs, args.batch_size):
                file.writelines(map(predictor.dump_line, predict(batch)))


def _model_files(args: argparse.Namespace) -> list[Any]:
    return [args.archive_file, Path(args.archive_file, ARCHIVE_NAME), args.weights_file]


def _json_lines(predictor: Predictor, path: str) -> Iterator[dict[str, Any]]:
    for number, line in read_lines(path):
        try:
            yield predictor.load_line(line)
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from None

"""`allennlp find-lr`, for a run that is built as training builds it."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from allennlp.commands.find_learning_rate import search_learning_rate
from allennlp.commands.train import TrainModel, train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import prepare_environment

from morph_allen.files.ledger import Ledger
from morph_allen.framework.console import close_log
from morph_allen.modules.assets import MODEL_FOLDER
from morph_allen.training.fingerprint import completed
from morph_allen.training.optimizers import scale_learning_rates
from morph_allen.training.stages import Config, train_stages
from morph_allen.training.treebank_training import TreebankTraining

PLOT_NAME = "lr-losses.png"

_SMOOTHED_STEPS = 5


def find_learning_rate(args: argparse.Namespace) -> None:
    ledger, plot = Ledger(args.serialization_dir), Path(args.serialization_dir, PLOT_NAME)
    if not args.force:
        ledger.refuse_foreign(plot)
    config = completed(Params.from_file(args.param_path, args.overrides).as_dict(quiet=True))
    if config.get("distributed"):
        raise ConfigurationError("find-lr runs in one process. Leave out 'distributed'.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        train_stages(config, Path(work), _train_stage, force=False)
        params = Params(config)
        prepare_environment(params)
        Path(work, MODEL_FOLDER).mkdir()
        run = TrainModel.from_params(params, serialization_dir=str(Path(work, MODEL_FOLDER)), local_rank=0)
        if isinstance(run, TreebankTraining):
            run.prepare()
        # The search gives every group of parameters the same rate before each step.
        run.trainer.optimizer.register_step_pre_hook(lambda optimizer, *_: scale_learning_rates(optimizer))
        rates, losses = search_learning_rate(
            run.trainer, args.start_lr, args.end_lr, args.num_batches, args.linear, args.stopping_factor
        )
    with ledger.replacing(plot) as partial:
        _draw(rates, losses, partial)
    ledger.tidy()
    print(f"The loss at each learning rate is in {plot}.", file=sys.stderr)


def _train_stage(config: Config, folder: Path, resumes: bool) -> None:
    train_model.__wrapped__(Params(config).duplicate(), str(folder))
    close_log()


def _draw(rates: list[float], losses: list[float], path: Path) -> None:
    from matplotlib.figure import Figure

    smoothed = [np.mean(losses[max(0, end - _SMOOTHED_STEPS) : end]) for end in range(1, len(losses) + 1)]
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.plot(rates, smoothed)
    axes.set(xscale="log", xlabel="learning rate", ylabel="loss a word", ylim=(0, 1.5 * losses[0]))
    figure.savefig(path, format="png")

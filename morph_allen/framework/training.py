"""`allennlp train`, with stages, and with a folder in which nothing is lost."""

import json
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.models import Model, load_archive

from morph_allen.archive.members import ARCHIVE_NAME
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike
from morph_allen.files.writing import refuse_inputs
from morph_allen.framework.console import close_log
from morph_allen.scoring.metrics import format_scores
from morph_allen.training.fingerprint import completed, files_named, with_pipes_kept
from morph_allen.training.further_data import check_further_data
from morph_allen.training.run_folder import RunFolder, has_progress
from morph_allen.training.stages import Config, TrainOne, check_treebanks, train_with_stages


def train_model(
    original: Callable[..., Model | None],
    params: Params,
    serialization_dir: PathLike,
    recover: bool = False,
    force: bool = False,
    node_rank: int = 0,
    include_package: list[str] | None = None,
    dry_run: bool = False,
    file_friendly_logging: bool = False,
    return_model: bool | None = None,
) -> Model | None:
    """An unfinished run of the same config goes on, with or without `recover`."""
    import morph_allen.plugin  # noqa: F401

    run = RunFolder(serialization_dir, force)
    options = {
        "node_rank": node_rank,
        "include_package": include_package,
        "file_friendly_logging": file_friendly_logging,
    }
    trained: list[Model | None] = [None]

    def train_one(config: Config, folder: Path, resumes: bool) -> None:
        # Even a dry run trains the stages, since the model may be built from them.
        is_dry = dry_run and folder.parent == run.work
        try:
            trained[0] = original(Params(config).duplicate(), str(folder), resumes, dry_run=is_dry, **options)
        finally:
            close_log()

    with run.claimed():
        if dry_run and has_progress(run.work):
            raise InputError(f"{run.path}: holds an unfinished run. Choose another folder for a dry run.")
        config = completed(with_pipes_kept(params.as_dict(quiet=True), run.work))
        refuse_inputs(
            [run.path / ARCHIVE_NAME], [p for own in files_named(config) for p in (own, Path(own, ARCHIVE_NAME))]
        )
        check_treebanks(config)
        check_further_data(config)
        finished = _trained(config, run, train_one, force)
        if dry_run:
            return None
        run.move_in(finished)
    _announce(run.path)
    if return_model is False:
        return None
    return trained[0] or (load_archive(run.path).model if return_model else None)


def _trained(config: Config, run: RunFolder, train_one: TrainOne, force: bool) -> Path:
    try:
        return train_with_stages(config, run.work, train_one, force)
    except (KeyboardInterrupt, OSError):
        if has_progress(run.work):
            print(f"The run in {run.path} is not finished. The same command goes on with it.", file=sys.stderr)
        raise


def _announce(folder: Path) -> None:
    metrics: dict[str, Any] = json.loads((folder / "metrics.json").read_bytes())
    on = "the held-out sentences, while they were held out" if metrics.get("dev_was_held_out") else "the dev file"
    for prefix, title in (("best_validation_", f"Scores on {on}"), ("text_validation_", "The same, from raw text")):
        if scores := format_scores(
            {key.removeprefix(prefix): v for key, v in metrics.items() if key.startswith(prefix)}
        ):
            print(f"\n{title}:\n{scores}", file=sys.stderr)
    command = f"morph-allen annotate {shlex.quote(str(folder))} --input text --output table"
    print(f"\nThe model is {folder / ARCHIVE_NAME}. Next:\n  echo 'Your sentence.' | {command}", file=sys.stderr)

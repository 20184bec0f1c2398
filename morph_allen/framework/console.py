"""Keeps the console for results and errors. AllenNLP's log goes to the run's out.log."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from morph_allen.errors import reported, stop_cleanly_on_signals

_FORMAT = "%(asctime)s - %(levelname)s - %(name)s - %(message)s"


def main(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
    from allennlp.common.checks import ConfigurationError
    from allennlp.common.plugins import import_plugins

    for handler in logging.getLogger().handlers:
        handler.setLevel(logging.NOTSET if _is_verbose() else logging.ERROR)
    stop_cleanly_on_signals()
    with reported(ConfigurationError):
        import_plugins()  # Before the arguments are parsed, since some commands are replaced.
        original(*args, **kwargs)


def prepare_global_logging(_: Any, serialization_dir: str, rank: int = 0, world_size: int = 1) -> None:
    """Unlike AllenNLP's own, this leaves the logging of a program that calls it as it was."""
    close_log()
    handler = _RunLog(
        Path(serialization_dir, "out.log" if world_size == 1 else f"out_worker{rank}.log"), encoding="utf-8"
    )
    handler.setFormatter(logging.Formatter(_FORMAT))
    logger = logging.getLogger("allennlp")
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG if "ALLENNLP_DEBUG" in os.environ else logging.INFO)
    logger.propagate = _is_verbose()
    if _is_verbose():
        logging.basicConfig(format=_FORMAT)


def close_log() -> None:
    logger = logging.getLogger("allennlp")
    for handler in [handler for handler in logger.handlers if isinstance(handler, _RunLog)]:
        logger.removeHandler(handler)
        with suppress(OSError):
            handler.close()
    logger.setLevel(logging.NOTSET)
    logger.propagate = True


def tqdm(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return original(*args, **{"disable": not _is_verbose()} | kwargs)


class _RunLog(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by whatever cannot go on without it."""


def _is_verbose() -> bool:
    return "ALLENNLP_DEBUG" in os.environ or "ALLENNLP_LOG_LEVEL" in os.environ

"""The error that a user can mend, and how commands report it."""

import difflib
import importlib
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType

# What AllenNLP's own parts import when they are used.
_EXTRA_OF_PACKAGE = {"tensorboardX": "tensorboard", "transformers": "transformers", "cached_path": "remote"}


class InputError(ValueError):
    """A file, option or config is wrong. The message says where and why, and needs no traceback."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    known = sorted(known)
    nearest = difflib.get_close_matches(name, known, n=1, cutoff=0.5)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Known: {', '.join(known[:20]) or 'none'}."
    return InputError(f"unknown {kind} '{name}'. {hint}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise missing_package(error, extra) from None


def missing_package(error: ModuleNotFoundError, extra: str | None = None) -> InputError:
    package = (error.name or "").partition(".")[0]
    if extra := extra or _EXTRA_OF_PACKAGE.get(package):
        command = f'In the morph-allen folder, run: pip install ".[{extra}]"'
        return InputError(f"this needs the package '{package}', from morph-allen's extra '{extra}'. {command}")
    return InputError(f"this needs the package '{package}', which is not installed.")


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


@contextmanager
def reported(*also: type[Exception]) -> Iterator[None]:
    """Turns a user's error into one line on standard error and a non-zero exit."""
    expected: tuple[type[Exception], ...] = (InputError, OSError, *also)
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output again as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    except ModuleNotFoundError as error:
        sys.exit(str(missing_package(error)))
    except expected as error:
        if os.environ.get("ALLENNLP_DEBUG"):
            raise
        sys.exit(describe(error))


def stop_cleanly_on_signals() -> None:
    """Makes a request to stop, or a closed terminal, act as Ctrl-C does. Under nohup the latter stays ignored."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(stop := getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)

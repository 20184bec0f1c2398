"""Reports a fault in a config with its file and, where it can be found, its line."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from allennlp.common.checks import ConfigurationError
from torch.multiprocessing import ProcessRaisedException

from morph_allen import recipes
from morph_allen.errors import InputError, missing_package
from morph_allen.files.paths import PathLike

_CHOICES = re.compile(r"(\S+) not in acceptable choices for (\S+): (\[.*\])\. You should")


@contextmanager
def config_errors_located(config: PathLike) -> Iterator[None]:
    """A failure is the config's if it is raised while that is read, or while its parts are built."""
    try:
        yield
    except InputError:
        raise
    except ModuleNotFoundError as error:
        raise missing_package(error) from error
    except ProcessRaisedException as error:
        if found := re.search(r"^\S+\.(?:InputError|ConfigurationError): (.*)", str(error), re.MULTILINE):
            raise InputError(found[1]) from error
        raise
    except (ConfigurationError, AttributeError, TypeError, ValueError, KeyError, AssertionError, RuntimeError) as error:
        frames = traceback.extract_tb(error.__traceback__)
        if not (isinstance(error, ConfigurationError) or any(f.name in ("from_params", "from_file") for f in frames)):
            raise
        cause = " ".join(str(error).split())
        if choice := _CHOICES.match(cause):
            cause = (
                f"unknown type '{choice[1]}' for {choice[2]}. Known: {choice[3]}. Add your own with --include-package."
            )
        cause = re.sub(r"\w+\.__init__\(\) got an unexpected keyword argument", "unknown option", cause)
        raise InputError(f"{_place(recipes.locate(config), cause)}: {cause}") from error


def _place(path: PathLike, cause: str) -> str:
    """The first line that holds a name which the message quotes."""
    lines = Path(path).read_text(encoding="utf-8", errors="replace").split("\n") if Path(path).is_file() else []
    for name in re.findall(r"""['"]([\w.-]+)['"]|Expected (\w+)""", cause)[:1]:
        for number, line in enumerate(lines, 1):
            if re.search(rf"\b{re.escape(''.join(name))}\b", line.partition("//")[0]):
                return f"{path}:{number}"
    return str(path)

"""Times a command in a fresh process, and serves a model for the length of a block."""

import compileall
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

MORPH_ALLEN, ALLENNLP = (Path(sys.executable).with_name(name) for name in ("morph-allen", "allennlp"))
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

# An installed package has its bytecode. A checkout may not, and would be charged for compiling it at each start.
for _package in ("morph_allen", "allennlp", "allennlp_models"):
    compileall.compile_dir(Path(find_spec(_package).origin).parent, quiet=1)

# Linux counts what a parent held at the fork in its child's peak, so a small process starts the command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    """`megabytes` is the peak of the largest process."""

    seconds: float
    megabytes: float
    messages: str


def measure(*command: object, repeats: int = 1, fails: bool = False, **environment: str) -> Cost:
    """The fastest of several runs."""
    costs = []
    for _ in range(repeats):
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
        result = subprocess.run(launch, capture_output=True, text=True, env=os.environ | environment)
        status, seconds, megabytes = result.stdout.split()[-3:]
        if (status != "0") != fails:
            sys.exit(f"{command} ended with status {status}:\n{result.stderr}")
        costs.append(Cost(float(seconds), float(megabytes), result.stderr))
    return min(costs)


def medians(commands: dict, repeats: int) -> dict:
    """Each command's cost on one thread. The commands take turns, so that a slow spell falls on all."""
    rounds = [{key: measure(*command, **ONE_THREAD) for key, command in commands.items()} for _ in range(repeats)]
    return {key: Cost(*(median(own[key][column] for own in rounds) for column in range(2)), "") for key in commands}


@contextmanager
def serving(model: object) -> Iterator[tuple[str, int]]:
    """Yields the address of a server on loopback, and its process id."""
    with subprocess.Popen([MORPH_ALLEN, "serve", str(model), "--port=0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127.0.0.1:\d+/", server.stderr.readline())[0], server.pid
        finally:
            server.terminate()

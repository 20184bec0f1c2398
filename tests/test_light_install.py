"""Annotating needs only the packages of requirements-light.txt."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from support import ROOT

LIGHT = [line for line in (ROOT / "requirements-light.txt").read_text().splitlines() if line[0] != "#"]


def test_the_list_agrees_with_the_package():
    assert set(LIGHT) <= set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])


def test_every_format_works_without_the_other_packages(model, tmp_path):
    wanted = {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in LIGHT} | {"morph_allen"}
    absent = [name for name in packages_distributions() if name not in wanted]
    files = {"a.txt": "Ben geldim.", "b.xml": "<p>Ben geldim.</p>", "c.csv": "text\nBen geldim.", "d.vrt": "geldim"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); from morph_allen.commands import main; main()"
    result = subprocess.run([sys.executable, "-c", code, "annotate", model, tmp_path], capture_output=True, text=True)
    assert result.stdout.count("\tgeldim\tgel\t") == len(files), result.stderr

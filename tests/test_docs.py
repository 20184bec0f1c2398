"""Runs each page's `sh` and `python` blocks in order, in a folder that looks like a fresh checkout."""

import os
import re
import subprocess
import sys

import pytest
from support import BIN, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, languages):
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh|python")], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    for name in ("fixtures", "docs", "training_config"):
        (tmp_path / name).symlink_to(ROOT / name)
    # scripts/demo runs here, on this environment, which needs no setting up.
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "demo").symlink_to(ROOT / "scripts" / "demo")
    (tmp_path / "scripts" / "setup").symlink_to("/bin/true")
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for language, code in blocks(page, "sh|python"):
        command = ["bash", "-euo", "pipefail", "-c", code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0 and "Not exported" not in result.stderr, code + result.stderr


def test_the_guide_quotes_its_example_files():
    examples = "".join(path.read_text() for path in (ROOT / "docs" / "examples").glob("*.*"))
    quoted = blocks(ROOT / "docs" / "extending.md", "py|jsonnet")
    assert len(quoted) == 4 and all(code in examples for _, code in quoted)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

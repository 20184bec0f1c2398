import os
import sys

import httpx
import pytest
from support import CLEAN, run, serving

# A connection that Python makes, to anywhere, ends the program.
NO_CONNECTIONS = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(7))
"""


@pytest.fixture
def stranger(tmp_path):
    """The environment of a user with an empty home, in which nothing may be left."""
    (home := tmp_path / "home").mkdir()
    own = ("ORT_", "XDG_", "HF_", "MORPH_ALLEN_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    yield {"env": environment | {"HOME": str(home), "TMPDIR": str(home)}, "cwd": home}
    assert [path for path in home.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("fixture", ["model", "multi_team"])
def test_annotate_and_load_leave_no_file_and_make_no_connection(fixture, request, stranger):
    model = str(request.getfixturevalue(fixture))
    code = f"""{NO_CONNECTIONS}
import morph_allen, morph_allen.commands
morph_allen.load({model!r}).analyze_text("Ben geldim.")
morph_allen.commands.main(["annotate", {model!r}, {str(CLEAN)!r}])"""
    assert "kitap" in run("-c", code, program=sys.executable, **stranger).stdout


def test_serve_leaves_no_file(model, stranger):
    with serving(model, **stranger) as (url, _):
        assert httpx.post(f"{url}analyze", json={"sentence": "Ben geldim."}, trust_env=False).status_code == 200


def test_onnx_runtime_is_silenced_even_if_it_was_imported_first(model, stranger):
    code = f"""
import os
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # So that this test itself reports nothing.
import onnxruntime
onnxruntime.disable_telemetry_events = lambda: print("silenced")
import morph_allen
morph_allen.load({str(model)!r})"""
    assert run("-c", code, program=sys.executable, **stranger).stdout.startswith("silenced")

"""docs/examples/on_dask.py, on a cluster of two processes on loopback."""

import json
import os
import signal
import subprocess
import sys

import pytest
from support import DEV, ROOT, wait_until

from morph_allen.corpus import conllu
from morph_allen.splitting.spacing import running_text_of

distributed = pytest.importorskip("distributed")
LOOPBACK = "127.0.0.1:0"


def test_a_folder_is_finished_after_a_worker_is_lost(model, analyzer, tmp_path):
    text = running_text_of(list(conllu.read(DEV))) * 4
    (tmp_path / "in").mkdir()
    for number in range(24):
        (tmp_path / "in" / f"{number}.txt").write_text(text, "utf-8")
    (tmp_path / "in" / "bad.txt").write_bytes(b"\xff")
    addresses = {"host": "127.0.0.1", "dashboard_address": LOOPBACK, "worker_dashboard_address": LOOPBACK}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster,
        distributed.Client(cluster) as client,
    ):
        lost, kept = client.run(os.getpid).items()
        script = ROOT / "docs" / "examples" / "on_dask.py"
        command = [sys.executable, script, cluster.scheduler_address, model, tmp_path / "in", tmp_path / "out"]

        def analyzer_of_kept():
            return client.run(lambda dask_worker: id(dask_worker.plugins["morph-allen"].analyzer), workers=[kept[0]])

        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            wait_until(lambda: client.processing()[lost[0]])
            os.kill(lost[1], signal.SIGKILL)
            first = analyzer_of_kept()
            said = process.communicate(timeout=120)[1]
        assert analyzer_of_kept() == first
    assert process.returncode == 1 and "bad.txt: 'utf-8' codec" in said
    expected = [[word.lemma for word in words] for words in analyzer.analyze_text(text)]
    outputs = [path.read_text("utf-8").splitlines() for path in (tmp_path / "out").iterdir()]
    assert [[[word["lemma"] for word in json.loads(line)["words"]] for line in own] for own in outputs] == [
        expected
    ] * 24

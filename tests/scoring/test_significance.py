import json
import math
import random

import pytest
from support import DEV, TRAIN, forms_of, rewritten, run

from morph_allen.scoring.significance import differences


def spoilt(path, share, seed):
    chance = random.Random(seed)
    return rewritten(TRAIN, path, lambda row: row.__setitem__(2, row[2] + "x" * (chance.random() < share)))


def test_the_interval_is_that_of_independent_errors(tmp_path):
    found = differences(TRAIN, spoilt(tmp_path / "a", 0.1, 1), spoilt(tmp_path / "b", 0.2, 2))["lemma_accuracy"]
    margin = 196 * math.sqrt((0.1 * 0.9 + 0.2 * 0.8) / sum(map(len, forms_of(TRAIN))))
    assert found.low < 10 < found.high and found.p_value < 0.001
    assert found.high - found.difference == pytest.approx(margin, rel=0.25)


def test_shared_errors_do_not_widen_the_interval(tmp_path):
    found = differences(TRAIN, spoilt(tmp_path / "a", 0.3, 1), spoilt(tmp_path / "b", 0.31, 1))["lemma_accuracy"]
    assert 0 < found.low < found.high < 2


def test_a_system_does_not_differ_from_itself():
    found = json.loads(run("score", DEV, DEV, "--against", DEV, "--json").stdout)["against"]["bundle_accuracy"]
    assert (found["difference"], found["low"], found["high"], found["p_value"]) == (0, 0, 0, 1)
    assert "95% interval" in run("score", DEV, DEV, "--against", DEV).stdout

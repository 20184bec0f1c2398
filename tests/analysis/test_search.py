import itertools

import numpy as np
import pytest

from morph_allen.decoding.beam_search import best_of_each, search, within_widths
from morph_allen.decoding.calibration import Calibration, Evidence
from morph_allen.network.batching import WINDOW, batches

# For each of 6 words, the log-probability of each of 3 symbols after each symbol. Symbol 0 ends a sequence.
TABLES = np.log(np.random.default_rng(0).dirichlet([2, 2, 2], size=(6, 3))).astype(np.float32)


def best(width, margin, steps):
    def step(state, previous):
        return TABLES[state["word"], previous], state

    found = search(step, {"word": np.arange(6)}, 1, np.full(6, width), np.full(6, margin), np.full(6, steps))
    hypotheses = [row for group in found for row in zip(*(column.tolist() for column in group), strict=True)]
    return {owner: symbols for owner, _, symbols in sorted(hypotheses)}


def test_a_wide_beam_finds_the_likeliest_sequence():
    sequences = [[*body, 0] for length in range(4) for body in itertools.product([1, 2], repeat=length)]
    expected = {word: max(sequences, key=lambda s: TABLES[word, [0, *s[:-1]], s].sum()) for word in range(6)}
    assert best(50, 50.0, 4) == expected


def test_no_margin_equals_greedy():
    assert best(5, 0.0, 8) == best(1, 9.0, 8) != {}


def test_a_narrow_beam_with_a_wide_margin_keeps_the_best_symbols():
    scores = np.log(np.random.default_rng(0).dirichlet([1] * 30, size=4)).astype(np.float32)
    (found,) = search(lambda state, _: (scores, state), {}, 30, np.full(4, 2), np.full(4, 50.0), np.ones(4))
    assert found.symbols.reshape(4, 2).tolist() == np.sort(scores.argsort()[:, -2:]).tolist()


def test_each_owner_keeps_its_own_best():
    owners, scores = np.array([2, 0, 2, 2, 0]), np.array([0.1, 0.5, 0.7, 0.3, 0.5])
    assert best_of_each(owners, scores, 4).tolist() == [1, 2]
    assert within_widths(owners, scores, np.array([1, 1, 2])).tolist() == [False, True, True, True, False]
    assert within_widths(owners, scores, np.array([2, 1, 3])) is None


def test_batches_answer_for_each_word_once():
    lengths = [3, 0, 1000, WINDOW, WINDOW + 1, 1]
    forms = [str(position) for position in range(sum(lengths))]
    found = []
    for batch in batches(forms, lengths, 600):
        flat = [form for sentence in batch.sentences for form in sentence]
        assert max(map(len, batch.sentences)) <= WINDOW
        assert [flat[row] for row in batch.rows] == [forms[position] for position in batch.positions]
        found += batch.positions.tolist()
    assert sorted(found) == list(range(len(forms)))


def test_calibration_corrects_overconfidence():
    chance = np.random.default_rng(0)
    evidence = Evidence(np.full(4000, 0.99), np.full(4000, 0.99), *np.zeros((3, 4000)))
    fitted = Calibration.fit(evidence, (chance.random(4000) < 0.7).astype(float), np.ones(4000))
    assert fitted.bundle_confidence(evidence)[0] == pytest.approx(0.7, abs=0.03)

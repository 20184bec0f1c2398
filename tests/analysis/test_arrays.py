import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph_allen.morphology.inventory import AFFIX_LENGTHS
from morph_allen.network.featuriser import Featuriser
from morph_allen.network.row_cache import RowCache

WORDS = st.lists(st.text("adeiklmnrıü😀", min_size=1, max_size=9), min_size=1, max_size=8)


@given(st.lists(st.lists(st.integers(0, 12), min_size=1, max_size=9), max_size=8))
def test_the_cache_gives_each_key_its_own_row_and_stays_bounded(calls):
    cache = RowCache(lambda keys: [np.array(keys) ** 2], 5)
    for keys in calls:
        rows = cache.rows(keys)
        assert cache.columns[0][rows].tolist() == [key**2 for key in keys]
        assert len(cache) <= 9


def test_the_cache_computes_a_key_once_and_survives_an_interruption():
    asked = []

    def compute(keys):
        asked.append(keys)
        if len(asked) == 3:
            raise KeyboardInterrupt
        return [np.array(keys)]

    cache = RowCache(compute, 10)
    cache.rows([1, 2, 1])
    cache.rows([2, 3])
    with pytest.raises(KeyboardInterrupt):
        cache.rows([4])
    rows = cache.rows([4])
    assert asked == [[1, 2], [3], [4], [4]] and cache.columns[0][rows].tolist() == [4]


@given(WORDS)
def test_affixes_are_found_as_a_plain_lookup_finds_them(analyzer, words):
    inventory, words = analyzer.manifest.inventory, [*words, "evlerde"]
    arrays = Featuriser(inventory).forms(words)
    for name, affix in (("prefixes", lambda word, n: word[:n]), ("suffixes", lambda word, n: word[-n:])):
        ids = {known: index for index, known in enumerate(getattr(inventory, name), 1)}
        expected = [[ids.get(affix(word, n), 0) * (len(word) >= n) for n in AFFIX_LENGTHS] for word in words]
        assert arrays[name].tolist() == expected and any(expected[-1])

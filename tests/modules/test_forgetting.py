import torch

from morph_allen.modules.encoders.forgetting import Forgetting
from morph_allen.network.featuriser import Featuriser


def test_a_word_is_hidden_before_its_commoner_suffixes_and_only_in_training(analyzer):
    inventory = analyzer.manifest.inventory
    arrays = Featuriser(inventory).forms([inventory.words[-1]] * 500)
    forms, forgetting = {name: torch.from_numpy(array) for name, array in arrays.items()}, Forgetting(inventory)
    torch.manual_seed(0)
    seen = forgetting(forms)
    is_kept = seen["words"] > 0
    assert 0 < is_kept.sum() < 500
    assert torch.equal(seen["suffixes"][is_kept], forms["suffixes"][is_kept])
    assert 0 < seen["suffixes"][~is_kept].count_nonzero() < forms["suffixes"][~is_kept].count_nonzero()
    assert torch.equal(forgetting.eval()(forms)["words"], forms["words"])

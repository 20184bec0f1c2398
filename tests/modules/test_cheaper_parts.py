"""The faster parts compute what the plain ones do."""

import copy

import pytest
import torch
from allennlp.modules import LayerNorm

from morph_allen.modules.cheaper_parts import use_cheaper_parts
from morph_allen.modules.dropout import Dropout
from morph_allen.modules.pretrained_files.smoothing import smoothed
from morph_allen.modules.row_sums import PartSums


@pytest.mark.parametrize("size", [5000, 50_001])
def test_dropout_keeps_its_rate_and_follows_torchs_seed(size):
    def dropped(seed):
        torch.manual_seed(seed)
        return Dropout(0.2)(torch.ones(size))

    assert set(dropped(0).tolist()) == {0, 1.25} and dropped(0).mean() == pytest.approx(1, abs=0.03)
    assert torch.equal(dropped(0), dropped(0)) and not torch.equal(dropped(0), dropped(1))


def test_replaced_parts_keep_their_weights_and_results():
    plain = torch.nn.Sequential(LayerNorm(8), torch.nn.Dropout(0.5)).eval()
    torch.nn.init.normal_(plain[0].gamma)
    use_cheaper_parts(cheap := copy.deepcopy(plain))
    inputs = torch.cat([torch.randn(3, 8), torch.zeros(1, 8)])
    assert not set(map(type, cheap)) & set(map(type, plain)) and cheap.state_dict().keys() == plain.state_dict().keys()
    assert torch.allclose(cheap(inputs), plain(inputs), atol=1e-5)


def test_a_thing_is_the_sum_of_its_parts():
    assert PartSums([[0, 2], [], [1]])(torch.tensor([[1.0, 10, 100]])).tolist() == [[101, 0, 10]]


@torch.no_grad()
def test_smoothing_evens_out_a_layers_input_and_keeps_its_function():
    model = torch.nn.Sequential(linear := torch.nn.Linear(3, 2))
    inputs = torch.randn(50, 3) + torch.tensor([0, 0, 100])
    with smoothed(model, lambda: model(inputs)):
        assert torch.allclose(model(inputs), linear(inputs), atol=1e-4)
        assert ((inputs - model[0]._mean) * model[0]._scale).abs().max() < 5
    assert model[0] is linear

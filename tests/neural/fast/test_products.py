"""Other people's models, with their products sent to oneDNN."""

import copy

import pytest
import torch
from torch import nn

from mtkit.neural.fast import products


@pytest.mark.hardware
@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs a torch with oneDNN")
@pytest.mark.parametrize("learns", [False, True])
def test_a_model_gives_the_same_through_onednn(learns, monkeypatch):
    torch.manual_seed(0)
    plain = nn.Sequential(nn.Linear(128, 256), nn.ReLU(), nn.Linear(256, 128, bias=False))
    inputs, calls, multiply = torch.randn(7, 9, 128).transpose(0, 1), [], products.onednn_linear
    monkeypatch.setattr(products, "PREFERS_ONEDNN", True)
    monkeypatch.setattr(products, "onednn_linear", lambda *factors: calls.append(1) or multiply(*factors))
    fast = products.with_fast_products(copy.deepcopy(plain))
    with torch.set_grad_enabled(learns):
        found, expected = fast(inputs), plain(inputs)
    torch.testing.assert_close(found, expected)
    assert len(calls) == 2 and fast.state_dict().keys() == plain.state_dict().keys()
    if learns:
        gradients = (torch.autograd.grad(outputs.sum(), model.parameters())
                     for outputs, model in ((found, fast), (expected, plain)))
        torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-4)

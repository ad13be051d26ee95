"""Packed layers, against torch's in float64."""

import copy
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mtkit.neural.compiled.layout import has_8_bit_products
from mtkit.neural.fast.packed_linear import GROUP, PackedLinear

pytestmark = [pytest.mark.hardware, pytest.mark.skipif(not has_8_bit_products(), reason="this CPU lacks AVX2")]
HELPERS = ThreadPoolExecutor(2)


def layer_of(inputs, outputs, dtype=torch.bfloat16, bias=True):
    torch.manual_seed(1)
    return torch.nn.Linear(inputs, outputs, bias, dtype=dtype).requires_grad_(False)


def exactly(layer, rows):
    return copy.deepcopy(layer).double()(rows.double()).float()


@settings(max_examples=40)
@given(st.integers(1, 700), st.integers(1, 700), st.integers(0, 130), st.booleans(),
       st.sampled_from([torch.bfloat16, torch.float16, torch.float32]))
def test_any_shape_is_multiplied_in_float32(inputs, outputs, count, bias, dtype):
    layer, rows = layer_of(inputs, outputs, dtype, bias), torch.randn(1, count, inputs)
    packed = PackedLinear(layer, False, HELPERS, 1)
    torch.testing.assert_close(packed(rows), exactly(layer, rows), atol=1e-5, rtol=1e-5)
    assert torch.equal(packed.weight, layer.weight.float())


@pytest.mark.parametrize("in_8_bits", [False, True])
def test_a_row_depends_neither_on_its_batch_nor_on_the_threads(in_8_bits):
    layer, rows = layer_of(600, 900), torch.randn(130, 600)
    alone, shared = (PackedLinear(layer, in_8_bits, HELPERS, threads) for threads in (1, 3))
    assert torch.equal(shared(rows), torch.stack(list(map(alone, rows))))


def test_in_8_bits_a_huge_input_spoils_only_its_group():
    layer, rows = layer_of(4 * GROUP, 70), torch.randn(7, 4 * GROUP)
    rows[:, 1:GROUP], rows[:, 0], layer.weight[:, 0] = 0, 1e4, 0
    packed, expected = PackedLinear(layer, True, HELPERS, 1), exactly(layer, rows)
    assert 0 < (packed(rows) - expected).norm() < 0.02 * expected.norm()
    assert (packed.weight - layer.weight).norm() < 0.02 * layer.weight.norm()

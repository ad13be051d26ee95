"""The kernels against torch's own operations, which is what a GPU runs."""

import pytest
import torch

from mtkit.neural.architectures import step_attention
from mtkit.neural.search.predictor import OutputLayer


def both_ways(monkeypatch, vectors, compute):
    assert step_attention.suits_step_kernels(vectors, 32)
    by_kernel = compute()
    monkeypatch.setattr(step_attention, "MAX_THREADS_FOR_KERNELS", 0)
    return by_kernel, compute()


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)
    torch.manual_seed(0)


@pytest.mark.parametrize(("bias_rows", "columns", "report"), [(5, 37, False), (1, 9, True), (5, 1, True)])
def test_attention(monkeypatch, bias_rows, columns, report):
    queries, memory = torch.randn(7, 5, 3 * 96), torch.randn(7, 2 * 3, 40, 32)
    memory[:, :, columns:] = torch.nan  # as in a cache that is not yet written
    bias = (torch.rand(7, bias_rows, columns) < 0.7).float().log()
    bias[:, :, -1] = 0
    torch.testing.assert_close(
        *both_ways(monkeypatch, queries, lambda: step_attention.attend_step(queries, memory, bias, report))
    )


def test_attention_in_bfloat16_is_float32s_but_for_rounding():
    queries, memory, bias = torch.randn(7, 5, 96).bfloat16(), torch.randn(7, 6, 9, 32).bfloat16(), torch.zeros(7, 1, 9)
    context, _ = step_attention.attend_step(queries, memory, bias, False)
    expected, _ = step_attention.attend_step(queries.float(), memory.float(), bias, False)
    torch.testing.assert_close(context, expected.bfloat16())


def test_shortlist_logits(monkeypatch):
    hidden, layer = torch.randn(7, 5, 48), OutputLayer(torch.randn(20, 48), torch.randn(20))
    layer.bias[-1] = -torch.inf
    shortlists = torch.randint(20, (7, 32)).numpy()
    shortlists[0, 9:] = 19  # a short list, filled up with padding
    torch.testing.assert_close(*both_ways(monkeypatch, hidden, lambda: layer.logits(hidden, shortlists)))

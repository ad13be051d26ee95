"""Multi-head attention from the hypotheses of one search step to what their sentence has stored."""

import sys

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mtkit.neural.architectures.layers import KERNEL_LANES, join_heads, split_heads

# With fewer, as when someone types a line, the kernels would not repay importing Numba.
MIN_HYPOTHESES_TO_IMPORT = 32
MAX_THREADS_FOR_KERNELS = 4  # They run on one, several times as fast as torch does on one.


def attend_step(queries: Tensor, memory: Tensor, bias: Tensor, report: bool = False) -> tuple[Tensor, Tensor | None]:
    """The context (sentences, beam, width), and if `report` the weights (sentences, beam, heads, columns).

    Args:
        queries: (sentences, beam, width or more), the queries first.
        memory: (sentences, 2 * heads, columns or more, width / heads), the keys and then the values.
        bias: (sentences, beam or 1, columns), 0 where a hypothesis may look and minus infinity elsewhere.
    """
    heads, size = memory.shape[1] // 2, memory.shape[3]
    if suits_step_kernels(queries, size):
        return _by_kernel(queries, memory, bias, report)
    queries = split_heads(queries[:, :, : heads * size], heads)  # (sentences, heads, beam, width / heads)
    keys, values = memory[:, :, : bias.shape[2]].chunk(2, dim=1)
    if report:
        weights = (queries @ keys.mT * size**-0.5 + bias[:, None]).softmax(dim=-1)
        return join_heads(weights @ values), weights.transpose(1, 2)
    return join_heads(functional.scaled_dot_product_attention(queries, keys, values, bias[:, None])), None


def suits_step_kernels(vectors: Tensor, width: int) -> bool:
    """For `vectors`, (sentences, beam, ...), and dot products of this width."""
    return (
        vectors.is_cpu
        and not vectors.requires_grad
        and width % KERNEL_LANES == 0
        and torch.get_num_threads() <= MAX_THREADS_FOR_KERNELS
        and (vectors.shape[0] * vectors.shape[1] >= MIN_HYPOTHESES_TO_IMPORT or "numba" in sys.modules)
    )


def _by_kernel(queries: Tensor, memory: Tensor, bias: Tensor, report: bool) -> tuple[Tensor, Tensor | None]:
    from mtkit.neural.fused.functions import as_matrix
    from mtkit.neural.fused.step_kernels import attention_step

    (sentences, beam, _), heads, size, columns = queries.shape, memory.shape[1] // 2, memory.shape[3], bias.shape[2]
    context = queries.new_empty(sentences, beam, heads * size)
    weights = np.zeros((sentences * beam * report, heads, columns), np.float32)
    attention_step(
        as_matrix(queries),
        as_matrix(memory),
        bias.float().contiguous().numpy(),
        np.empty(columns, np.uint32),
        np.empty((heads, columns + KERNEL_LANES), np.float32),
        weights,
        as_matrix(context),
    )
    return context, torch.from_numpy(weights).unflatten(0, (sentences, beam)) if report else None

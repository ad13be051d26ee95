"""All that mtkit uses of torch beyond its stable interface.

Any release of torch may change these, so pyproject.toml bounds its version. To raise the bound, run
tests/neural/test_torch_internals.py with the new release.
"""

from collections.abc import Sequence

import torch
from torch import Tensor


def onednn_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`inputs @ weight.T + bias` by oneDNN, without autograd. The public way converts each tensor there and back."""
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def scale_all(tensors: list[Tensor], scale: float) -> None:
    """In place, and on a GPU in one launch."""
    torch._foreach_mul_(tensors, scale)


def zero_all(tensors: list[Tensor]) -> None:
    torch._foreach_zero_(tensors)


def scale_and_add(tensors: list[Tensor], scale: float, others: Sequence[Tensor], weight: float) -> None:
    """Make each tensor `scale * tensor + weight * other`, which a GPU does for all of them in two launches."""
    scale_all(tensors, scale)
    torch._foreach_add_(tensors, tuple(others), alpha=weight)

"""Matrix products by the fastest route that the device has.

On x86, torch sends float32 products to MKL, which leaves the AVX-512 of AMD's processors unused and runs at under half
the speed of oneDNN, the library that torch uses for bfloat16. So there, large float32 products go to oneDNN too.
Elsewhere MKL is faster.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtkit.neural.devices import cpu_traits
from mtkit.neural.plain import is_plain
from mtkit.neural.torch_internals import onednn_linear

ONEDNN_MIN_MULTIPLICATIONS = 1 << 20  # Below this, its slower call outweighs its faster kernel.
ROW_MULTIPLE = 32
PREFERS_ONEDNN = (
    "AuthenticAMD" in cpu_traits()
    and torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
)


def uses_onednn(values: Tensor) -> bool:
    """Whether large products on this tensor's device now go to oneDNN, and may be arranged to suit it."""
    return values.is_cpu and (PREFERS_ONEDNN or torch.is_autocast_enabled("cpu")) and not is_plain()


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`inputs @ weight.T + bias`"""
    if not uses_onednn(inputs):
        return functional.linear(inputs, weight, bias)
    if torch.is_grad_enabled():  # Training rounds its rows once for the whole batch.
        return (_OneDnnLinear.apply if _suits_onednn(inputs, weight) else functional.linear)(inputs, weight, bias)
    multiply = onednn_linear if _suits_onednn(inputs, weight) else functional.linear
    if inputs.ndim == 2 and len(inputs) > ROW_MULTIPLE and len(inputs) % ROW_MULTIPLE:
        return multiply(with_round_rows(inputs), weight, bias)[: len(inputs)]
    return multiply(inputs, weight, bias)


def with_fast_products(network: Any) -> Any:
    """Change the plain linear layers of any model in place. Their weights and the names of those stay."""
    for module in network.modules() if PREFERS_ONEDNN else ():
        if type(module) is nn.Linear and module.weight.is_cpu and module.weight.dtype == torch.float32:
            module.__class__ = _RoutedLinear
    return network


def weight_gradient(d_outputs: Tensor, inputs: Tensor) -> Tensor:
    """`d_outputs.T @ inputs`"""
    if not _suits_onednn(inputs, d_outputs.T):
        return d_outputs.T @ inputs
    from mtkit.neural.fast.functions import transposed

    # Only the second factor can be read in transposed order, so the first one is copied, and is the narrower.
    if d_outputs.shape[1] <= inputs.shape[1]:
        return onednn_linear(transposed(d_outputs), inputs.T)
    return transposed(onednn_linear(transposed(inputs), d_outputs.T))


def add_weight_gradient(total: Tensor, d_outputs: Tensor, inputs: Tensor) -> None:
    """To a float32 total, in the product's own pass where torch can."""
    if inputs.dtype == total.dtype and not _suits_onednn(inputs, d_outputs.T):
        total.addmm_(d_outputs.T, inputs)
    else:
        total.add_(weight_gradient(d_outputs, inputs))


def with_round_rows(matrix: Tensor) -> Tensor:
    """Add rows of zeros for oneDNN, which generates code for each new shape at the cost of several products."""
    spare = -len(matrix) % ROW_MULTIPLE
    return functional.pad(matrix, (0, 0, 0, spare)) if spare and uses_onednn(matrix) else matrix


class _RoutedLinear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs.reshape(-1, self.in_features), self.weight, self.bias).view(*inputs.shape[:-1], -1)


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        saved.save_for_backward(inputs, weight)
        return onednn_linear(inputs, weight, bias)

    @staticmethod
    def backward(saved: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight = saved.saved_tensors
        d_rows = d_outputs[0].flatten(0, -2).contiguous()
        d_inputs = onednn_linear(d_rows, weight.T).view(inputs.shape)
        d_weight = weight_gradient(d_rows, inputs.flatten(0, -2).contiguous())
        return d_inputs, d_weight, d_rows.sum(dim=0) if saved.needs_input_grad[2] else None


def _suits_onednn(inputs: Tensor, weight: Tensor) -> bool:
    return (
        inputs.numel() * weight.shape[0] >= ONEDNN_MIN_MULTIPLICATIONS
        and PREFERS_ONEDNN
        and uses_onednn(inputs)
        and inputs.dtype == torch.float32
        and not torch.is_autocast_enabled("cpu")
    )

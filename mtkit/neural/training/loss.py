"""The output layer and the loss together, a chunk of rows at a time, with the gradient worked out by hand.

The logits are by far the largest tensor of a small model. Here they exist for one chunk only, and turn into their
own gradient in place: for cross-entropy that is the softmax less the smoothed target.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from mtkit.neural.devices import product_dtype
from mtkit.neural.fast.choice import KERNEL_LANES, training_kernels
from mtkit.neural.fast.products import add_weight_gradient, linear, with_round_rows
from mtkit.neural.network import Network

CPU_CHUNK_ROWS = 512
GPU_CHUNK_ROWS = 4096


class Objective(NamedTuple):
    label_smoothing: float = 0.0
    r_drop: float = 0.0


class OutputGradients(NamedTuple):
    loss: Tensor  # the gold tokens' summed -log p, without smoothing or R-Drop
    hidden: Tensor
    weight: Tensor
    bias: Tensor


def output_gradients(
    network: Network, hidden: Tensor, gold: Tensor, objective: Objective, scale: float | None = None,
    in_torch: Callable[..., Tensor] | None = None,
) -> OutputGradients:
    """The gradients of the loss summed over tokens. Call it under the autocast that `hidden` was computed in.

    For R-Drop (Liang et al. 2021, arXiv:2106.14448), rows 2i and 2i + 1 are one token under two dropout masks, and
    their loss gains r_drop * (KL(p, q) + KL(q, p)) / 2.

    Args:
        scale: multiplies the gradients before they are rounded.
        in_torch: a compiled `logits_to_gradient`.
    """
    kernels, size = training_kernels(hidden, KERNEL_LANES), network.settings.output_size
    dtype, chunk = product_dtype(hidden.device), CPU_CHUNK_ROWS if hidden.is_cpu else GPU_CHUNK_ROWS
    with torch.no_grad():
        # Both the kernels and a GPU's tensor cores want round widths. The added tokens have no probability.
        spare = -size % KERNEL_LANES
        weight = functional.pad(network.output_weight.to(dtype), (0, 0, 0, spare))
        bias = functional.pad(network.output_bias, (0, spare), value=-1e30)
        loss, d_bias, d_weight, d_hidden = bias.new_zeros(()), torch.zeros_like(bias), bias.new_zeros(weight.shape), []
        to_gradient = in_torch or logits_to_gradient
        if scale is not None:
            to_gradient = functools.partial(to_gradient, scale=bias.new_full((), scale))
        elif kernels:
            to_gradient = kernels.logits_to_gradient
        for rows, answers in zip(with_round_rows(hidden.to(dtype)).split(chunk), gold.split(chunk), strict=True):
            logits = linear(rows, weight)
            loss += to_gradient(logits, bias, answers, size, *objective, d_bias)
            d_hidden.append(linear(logits, weight.T))
            add_weight_gradient(d_weight, logits, rows)
        return OutputGradients(loss, torch.cat(d_hidden)[: len(hidden)], d_weight[:size], d_bias[:size])


def summed_loss(network: Network, hidden: Tensor, gold: Tensor) -> Tensor:
    """The gold tokens' -log p, for validation."""
    chunks = zip(hidden.split(CPU_CHUNK_ROWS), gold.split(CPU_CHUNK_ROWS), strict=True)
    losses = [functional.cross_entropy(network.logits(rows), answers, reduction="sum") for rows, answers in chunks]
    return torch.stack(losses).sum()


def logits_to_gradient(
    logits: Tensor, bias: Tensor, gold: Tensor, size: int, smoothing: float, r_drop: float, d_bias: Tensor,
    scale: Tensor | None = None,
) -> Tensor:
    """Overwrite the logits with their gradient, add that to `d_bias`, and return the loss."""
    log_probabilities = (logits[: len(gold)] + bias).log_softmax(dim=1)
    loss = -log_probabilities.gather(1, gold[:, None]).sum()
    gradient = log_probabilities.exp()
    if r_drop:
        ratio = log_probabilities - log_probabilities.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)  # log(p / q)
        twin = gradient.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)
        divergence = (gradient * ratio).sum(dim=1, keepdim=True)
        gradient += r_drop / 2 * (gradient * (ratio - divergence + 1) - twin)
    gradient -= smoothing / size
    gradient.scatter_add_(1, gold[:, None], gradient.new_full((len(gold), 1), smoothing - 1))
    if scale is not None:
        gradient *= scale
    d_bias += gradient.sum(dim=0)
    logits[: len(gold)] = gradient
    logits[len(gold) :] = 0
    return loss

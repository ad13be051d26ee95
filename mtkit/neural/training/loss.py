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
PADDING = -1  # In place of a gold token: this row has no loss.


class Objective(NamedTuple):
    label_smoothing: float = 0.0
    r_drop: float = 0.0


class OutputGradients(NamedTuple):
    loss: Tensor  # the gold tokens' summed -log p, without smoothing or R-Drop
    hidden: Tensor
    weight: Tensor
    bias: Tensor


def output_gradients(
    network: Network, hidden: Tensor, gold: Tensor, objective: Objective, scale: float | None = None
) -> OutputGradients:
    """The gradients of the loss summed over tokens. Call it under the autocast that `hidden` was computed in.

    For R-Drop (Liang et al. 2021, arXiv:2106.14448), rows 2i and 2i + 1 are one token under two dropout masks, and
    their loss gains r_drop * (KL(p, q) + KL(q, p)) / 2.

    Args:
        scale: multiplies the gradients before they are rounded.
    """
    kernels, size = training_kernels(hidden, KERNEL_LANES), network.settings.output_size
    dtype, chunk = product_dtype(hidden.device), CPU_CHUNK_ROWS if hidden.is_cpu else GPU_CHUNK_ROWS
    with torch.no_grad():
        # Both the kernels and a GPU's tensor cores want round widths. The added tokens have no probability.
        spare = -size % KERNEL_LANES
        weight = functional.pad(network.output_weight.to(dtype), (0, 0, 0, spare))
        bias = functional.pad(network.output_bias, (0, spare), value=-1e30)
        loss, d_bias, d_weight, d_hidden = bias.new_zeros(()), torch.zeros_like(bias), bias.new_zeros(weight.shape), []
        to_gradient: Callable[..., Tensor] = logits_to_gradient
        is_simple, counts = not (kernels or objective.r_drop or scale), (gold != PADDING)[:, None]
        if scale is not None:
            to_gradient = functools.partial(to_gradient, scale=bias.new_full((), scale))
        elif kernels:
            to_gradient = kernels.logits_to_gradient
        states = with_round_rows(hidden.to(dtype) * counts)  # Rows of zeros add nothing to the weights' gradient.
        for rows, answers in zip(states.split(chunk), gold.split(chunk), strict=True):
            if is_simple:
                gradient = linear(rows, weight, bias).softmax(dim=1, dtype=dtype)
                loss += probabilities_to_gradient(gradient, answers, size, objective.label_smoothing, d_bias)
            else:
                gradient = linear(rows, weight)
                loss += to_gradient(gradient, bias, answers, size, *objective, d_bias)
            d_hidden.append(linear(gradient, weight.T))
            add_weight_gradient(d_weight, gradient, rows)
        return OutputGradients(loss, torch.cat(d_hidden)[: len(hidden)] * counts, d_weight[:size], d_bias[:size])


def summed_loss(network: Network, hidden: Tensor, gold: Tensor) -> Tensor:
    """The gold tokens' -log p, for validation."""
    chunks = zip(hidden.split(CPU_CHUNK_ROWS), gold.split(CPU_CHUNK_ROWS), strict=True)
    losses = [functional.cross_entropy(network.logits(rows), answers, reduction="sum") for rows, answers in chunks]
    return torch.stack(losses).sum()


def probabilities_to_gradient(values: Tensor, gold: Tensor, size: int, smoothing: float, d_bias: Tensor) -> Tensor:
    """As `logits_to_gradient` without R-Drop, but in the values' own type, which moves a quarter of the bytes.

    Rows of padding stay out of the loss and of `d_bias`, but are not cleared.
    """
    gold = functional.pad(gold, (0, len(values) - len(gold)), value=PADDING)[:, None]
    counts, gold = (gold != PADDING).to(values.dtype), gold.clamp(min=0)
    logs = values.gather(1, gold).float().clamp(min=torch.finfo(torch.float32).tiny).log()
    values -= smoothing / size
    values.scatter_add_(1, gold, counts * (smoothing - 1))
    d_bias += (counts.T @ values)[0]
    return -(logs * counts).sum()


def logits_to_gradient(
    logits: Tensor, bias: Tensor, gold: Tensor, size: int, smoothing: float, r_drop: float, d_bias: Tensor,
    scale: Tensor | None = None,
) -> Tensor:
    """Overwrite the logits with their gradient, add that to `d_bias`, and return the loss."""
    log_probabilities = (logits[: len(gold)] + bias).log_softmax(dim=1)
    counts, gold = (gold != PADDING)[:, None], gold.clamp(min=0)
    loss = -(log_probabilities.gather(1, gold[:, None]) * counts).sum()
    gradient = log_probabilities.exp()
    if r_drop:
        ratio = log_probabilities - log_probabilities.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)  # log(p / q)
        twin = gradient.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)
        divergence = (gradient * ratio).sum(dim=1, keepdim=True)
        gradient += r_drop / 2 * (gradient * (ratio - divergence + 1) - twin)
    gradient -= smoothing / size
    gradient.scatter_add_(1, gold[:, None], gradient.new_full((len(gold), 1), smoothing - 1))
    gradient *= counts if scale is None else counts * scale
    d_bias += gradient.sum(dim=0)
    logits[: len(gold)] = gradient
    logits[len(gold) :] = 0
    return loss

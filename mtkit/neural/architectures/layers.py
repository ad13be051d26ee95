"""Small operations that several architectures use."""

import functools

import torch
from torch import Tensor
from torch.nn import functional

from mtkit.neural.sentences import Sentences


def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    """Position vectors for at least `length` positions: all the sines, then all the cosines, as in Marian."""
    return _sinusoids(max(256, 1 << (length - 1).bit_length()), width, device)


@functools.cache
@torch.inference_mode(False)
def _sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    frequencies = 10_000 ** (-torch.arange(0, width, 2, dtype=torch.float64) / width)
    angles = torch.arange(length)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=1)[:, :width].float().to(device)


def with_positions(vectors: Tensor, sentences: Sentences) -> Tensor:
    return vectors + sinusoids(sentences.is_pad.shape[1], vectors.shape[1], vectors.device)[sentences.positions]


def padding_bias(sentences: Sentences) -> Tensor:
    """(sentences, 1, longest): added to attention scores, it leaves the padding no weight."""
    return torch.where(sentences.is_pad, -torch.inf, 0.0)[:, None]


def split_heads(vectors: Tensor, heads: int) -> Tensor:
    """(sentences, length, width) to (sentences, heads, length, width / heads)."""
    return vectors.unflatten(2, (heads, -1)).transpose(1, 2)


def join_heads(vectors: Tensor) -> Tensor:
    return vectors.transpose(1, 2).flatten(2)


def attend(
    queries: Tensor, memory: Tensor, asking: Sentences, answering: Sentences, heads: int, causal: bool
) -> Tensor:
    """Multi-head attention within each sentence (Vaswani et al. 2017, section 3.2).

    Args:
        queries: (tokens of `asking`, width).
        memory: (tokens of `answering`, 2 * width), the keys and then the values.
        causal: whether a token sees only itself and those before it.
    """
    keys, values = split_heads(answering.pad(memory), 2 * heads).chunk(2, dim=1)
    visible = None if causal else ~answering.is_pad[:, None, None]
    context = functional.scaled_dot_product_attention(
        split_heads(asking.pad(queries), heads), keys, values, visible, is_causal=causal
    )
    return asking.unpad(join_heads(context))


def dropped(values: Tensor, rate: float) -> Tensor:
    return functional.dropout(values, rate) if rate else values

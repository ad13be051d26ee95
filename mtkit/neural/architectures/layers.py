"""The layers that several architectures use.

On the CPU, `neural/fast/` replaces modules of exactly these classes by faster twins. To change what one of them
computes, write a subclass, which is left alone, or run with MTKIT_PLAIN=1.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtkit.neural.sentences import Sentences

Layer = TypeVar("Layer", bound=nn.Module)


class Linear(nn.Linear):
    def reset_parameters(self) -> None:
        nn.init.xavier_uniform_(self.weight)
        if self.bias is not None:
            nn.init.zeros_(self.bias)


class ActivatedLinear(Linear):
    def __init__(self, in_width: int, out_width: int, activation: Callable[[Tensor], Tensor]) -> None:
        super().__init__(in_width, out_width)
        self.activation = activation

    def forward(self, inputs: Tensor) -> Tensor:
        return self.activation(functional.linear(inputs, self.weight, self.bias))


class ResidualLinear(Linear):
    """The last layer of a residual branch."""

    def __init__(self, in_width: int, out_width: int, dropout: float) -> None:
        super().__init__(in_width, out_width)
        self.dropout = dropout

    def forward(self, inputs: Tensor, added_to: Tensor) -> Tensor:  # type: ignore[override]
        outputs = functional.linear(inputs, self.weight, self.bias)
        return added_to + functional.dropout(outputs, self.dropout, self.training)


class TiedLinear(nn.Module):
    """A linear layer whose weights belong to another."""

    def forward(self, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return functional.linear(inputs, weight, bias)


class Dropout(nn.Module):
    """Dropout, and with it the sum that ends a residual branch."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor, added_to: Tensor | None = None) -> Tensor:
        values = functional.dropout(values, self.rate, self.training)
        return values if added_to is None else added_to + values


class Norm(nn.LayerNorm):
    """Layer norm. If `only_multiplied`, only linear layers read its result, so it may have their lower precision."""

    def __init__(self, width: int, only_multiplied: bool = False) -> None:
        super().__init__(width)
        self.only_multiplied = only_multiplied


class MultiHeadAttention(nn.Module):
    """softmax(queries @ keys.T / sqrt(head width)) @ values, for each head (Vaswani et al. 2017, section 3.2).

    The caller projects the inputs and the result, which is (tokens, width).
    """

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def within(self, projected: Tensor, sentences: Sentences, causal: bool) -> Tensor:
        """Among the tokens of each sentence.

        Args:
            projected: (tokens, 3 * width): queries, keys and values.
            causal: whether a token sees only itself and those before it.
        """
        queries, keys, values = self._parts(sentences.pad(projected), 3)
        visible = None if causal else ~sentences.is_pad[:, None, None]
        context = functional.scaled_dot_product_attention(queries, keys, values, visible, is_causal=causal)
        return sentences.unpad(join_heads(context))

    def across(self, queries: Tensor, target: Sentences, memory: Tensor, source: Sentences) -> Tensor:
        """From (target tokens, width) queries to a memory of (source tokens, 2 * width) keys and values."""
        queries = split_heads(target.pad(queries), self.heads)
        keys, values = self._parts(source.pad(memory), 2)
        context = functional.scaled_dot_product_attention(queries, keys, values, ~source.is_pad[:, None, None])
        return target.unpad(join_heads(context))

    def _parts(self, vectors: Tensor, count: int) -> list[Tensor]:
        """Cut before the heads are split, so that the gradients are joined in a single copy."""
        return [split_heads(part, self.heads) for part in vectors.chunk(count, dim=2)]


def split_heads(vectors: Tensor, heads: int) -> Tensor:
    """(sentences, length, width) to (sentences, heads, length, width / heads)."""
    return vectors.unflatten(2, (heads, -1)).transpose(1, 2)


def join_heads(vectors: Tensor) -> Tensor:
    return vectors.transpose(1, 2).flatten(2)


def padding_bias(sentences: Sentences) -> Tensor:
    """(sentences, 1, longest): added to attention scores, it leaves the padding no weight."""
    return torch.where(sentences.is_pad, -torch.inf, 0.0)[:, None]


def cast_to_bfloat16(network: nn.Module) -> None:
    """Its linear layers. Autocast keeps no copy of a weight that needs no gradient, and would cast it at each step."""
    for module in network.modules():
        if isinstance(module, Linear):
            module.bfloat16()


def layer_list(layers: Iterable[Layer]) -> Sequence[Layer]:
    """A ModuleList, whose items keep their type."""
    return cast(Sequence[Layer], nn.ModuleList(layers))

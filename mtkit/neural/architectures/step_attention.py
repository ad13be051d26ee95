"""The keys and values that a Transformer keeps during a search, and one step's attention to them."""

from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn import functional

from mtkit.neural.architectures.layers import join_heads, split_heads
from mtkit.neural.network import State


@dataclass
class Memory:
    """What the hypotheses attend to in one layer. Its two methods are those of `MultiHeadAttention`, for one step."""

    keys_and_values: Tensor  # (sentences, 2 * heads, columns or more, width / heads)
    bias: Tensor  # (sentences, beam or 1, columns): 0 where a hypothesis may look, and minus infinity elsewhere

    def within(self, projected: Tensor) -> Tensor:
        """From (sentences, beam, 3 * width) queries, keys and values. The latter two become the last columns."""
        queries, keys_and_values = projected.tensor_split([projected.shape[2] // 3], dim=2)
        blocks, beam, columns = self.keys_and_values.shape[1], projected.shape[1], self.bias.shape[2]
        self.keys_and_values[:, :, columns - beam : columns] = split_heads(keys_and_values, blocks)
        return self.across(queries, report=False)[0]

    def across(self, queries: Tensor, report: bool) -> tuple[Tensor, Tensor | None]:
        """The context (sentences, beam, width), and if `report` the weights (sentences, beam, heads, columns)."""
        keys, values = self.keys_and_values[:, :, : self.bias.shape[2]].chunk(2, dim=1)
        queries, bias = split_heads(queries, keys.shape[1]), self.bias[:, None]  # (sentences, heads, beam, ...)
        if not report:
            return join_heads(functional.scaled_dot_product_attention(queries, keys, values, bias)), None
        weights = (queries @ keys.mT * keys.shape[3] ** -0.5 + bias).softmax(dim=-1)
        return join_heads(weights @ values), weights.transpose(1, 2)


@dataclass
class TransformerState(State):
    """Keys and values stay where they were written, in a new column of a cache for each hypothesis and step.

    Reordering the beam moves only `by_hypothesis[0]`, a (sentences, beam, columns) bias that is 0 at each
    hypothesis's ancestors and minus infinity elsewhere. A sentence's hypotheses then attend in one product.
    `by_sentence` has the source's padding bias, and then its keys and values for each layer.
    """

    caches: list[Tensor] = field(kw_only=True)  # for each layer, (sentences, 2 * heads, columns, width / heads)

    def advance(self) -> list[tuple[Memory, Memory]]:
        """Give each hypothesis a new column. Returns, for each layer, the memory of the target and of the source."""
        (padding, *sources), (ancestry,) = self.by_sentence, self.by_hypothesis
        sentences, beam, _ = ancestry.shape
        itself = torch.eye(beam, device=ancestry.device).log().expand(sentences, beam, beam)
        ancestry = torch.cat([ancestry, itself], dim=2)
        if ancestry.shape[2] > self.caches[0].shape[2]:
            self.caches = [functional.pad(cache, (0, 0, 0, ancestry.shape[2])) for cache in self.caches]
        self.by_hypothesis, self.position = [ancestry], self.position + 1
        layers = zip(self.caches, sources, strict=True)
        return [(Memory(cache, ancestry), Memory(source, padding)) for cache, source in layers]

    def keep(self, sentences: Tensor) -> None:
        """In place. Only sentences that move are copied, so filling the gaps from the end is nearly free."""
        places = (sentences != torch.arange(len(sentences), device=sentences.device)).nonzero()[:, 0]
        moved, (ancestry,) = sentences[places], self.by_hypothesis
        for rows in (*self.by_sentence, *(cache[:, :, : ancestry.shape[2]] for cache in self.caches)):
            rows[places] = rows[moved]
        self.by_sentence = [rows[: len(sentences)] for rows in self.by_sentence]
        self.caches, self.by_hypothesis = [cache[: len(sentences)] for cache in self.caches], [ancestry[sentences]]

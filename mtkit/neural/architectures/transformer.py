"""The Transformer of Vaswani et al. (2017), arXiv:1706.03762, with layer norm before or after each block."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mtkit.neural.architectures.layers import (
    Norm,
    activated,
    added_branch,
    attend_across,
    attend_within,
    dropped,
    layer_list,
    padding_bias,
    sinusoids,
    split_heads,
    with_positions,
)
from mtkit.neural.architectures.products import Linear, with_round_rows
from mtkit.neural.architectures.step_attention import Places, attend_step, remember_step, suits_step_kernels
from mtkit.neural.network import Network, State, Step
from mtkit.neural.network_settings import NetworkSettings
from mtkit.neural.sentences import Sentences

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "swish": functional.silu,
}


@dataclass
class TransformerState(State):
    """Keys and values stay where they were written, in a new column of a cache for each hypothesis and step.

    Reordering the beam moves only `by_hypothesis[0]`, a (sentences, beam, columns) bias that is 0 at each
    hypothesis's ancestors and minus infinity elsewhere. A sentence's hypotheses then attend in one product.
    """

    caches: list[Tensor] = field(kw_only=True)  # for each layer, (sentences, 2 * heads, columns, width / heads)
    open_counts: np.ndarray | None = None  # If set, only so many of each sentence's first hypotheses will go on.

    def keep(self, sentences: Tensor) -> None:
        super().keep(sentences)
        # Only sentences that change place are copied, so filling the gaps from the end is nearly free.
        moved = (sentences != torch.arange(len(sentences), device=sentences.device)).nonzero()[:, 0]
        for cache in self.caches:
            written = cache[:, :, : self.by_hypothesis[0].shape[2]]
            written[moved] = written[sentences[moved]]
        self.caches = [cache[: len(sentences)] for cache in self.caches]

    def make_room(self, columns: int) -> None:
        if columns > self.caches[0].shape[2]:
            self.caches = [functional.pad(cache, (0, 0, 0, columns)) for cache in self.caches]


class Block(nn.Module):
    """A residual branch that ends in the linear layer `output`."""

    def __init__(self, settings: NetworkSettings, dropout: float, inner_width: int) -> None:
        super().__init__()
        self.heads, self.norm_first, self.dropout = settings.heads, settings.norm == "pre", dropout
        self.norm = Norm(settings.width, feeds_products=self.norm_first)
        self.output = Linear(inner_width, settings.width)

    def enter(self, stream: Tensor) -> tuple[Tensor, Tensor]:
        """The branch's inputs, and the stream for `leave`."""
        return self.norm.branch(stream) if self.norm_first else (stream, stream)

    def leave(self, stream: Tensor, inner: Tensor) -> Tensor:
        stream = added_branch(stream, self.output, inner, self.dropout * self.training)
        return stream if self.norm_first else self.norm(stream)


class SelfAttention(Block):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__(settings, dropout, settings.width)
        self.query_key_value = Linear(settings.width, 3 * settings.width)

    def forward(self, stream: Tensor, sentences: Sentences, causal: bool) -> Tensor:
        inputs, stream = self.enter(stream)
        return self.leave(stream, attend_within(self.query_key_value(inputs), sentences, self.heads, causal))

    def step(self, stream: Tensor, cache: Tensor, ancestry: Tensor, places: Places | None) -> Tensor:
        inputs, stream = self.enter(stream)
        projected = self.query_key_value(inputs)
        remember_step(projected, cache, ancestry.shape[2], places)
        return self.leave(stream, attend_step(projected, cache, ancestry, places=places)[0])


class SourceAttention(Block):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__(settings, dropout, settings.width)
        self.query = Linear(settings.width, settings.width)
        self.key_value = Linear(settings.width, 2 * settings.width)

    def forward(self, stream: Tensor, target: Sentences, encoded: Tensor, source: Sentences) -> Tensor:
        inputs, stream = self.enter(stream)
        queries, memory = self.query(inputs), self.key_value(encoded)
        return self.leave(stream, attend_across(queries, target, memory, source, self.heads))

    def step(
        self, stream: Tensor, memory: Tensor, padding: Tensor, report: bool, places: Places | None
    ) -> tuple[Tensor, Tensor | None]:
        inputs, stream = self.enter(stream)
        context, weights = attend_step(self.query(inputs), memory, padding, report, places)
        return self.leave(stream, context), weights


class FeedForward(Block):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__(settings, dropout, settings.feed_forward)
        self.input = Linear(settings.width, settings.feed_forward)
        self.activation = ACTIVATIONS[settings.activation]

    def forward(self, stream: Tensor) -> Tensor:
        inputs, stream = self.enter(stream)
        return self.leave(stream, activated(self.input, inputs, self.activation))


class EncoderLayer(nn.Module):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__()
        self.self_attention = SelfAttention(settings, dropout)
        self.feed_forward = FeedForward(settings, dropout)


class DecoderLayer(EncoderLayer):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__(settings, dropout)
        self.source_attention = SourceAttention(settings, dropout)


class Transformer(Network):
    def __init__(self, settings: NetworkSettings, dropout: float = 0.0) -> None:
        super().__init__(settings, dropout)
        self.encoder = layer_list(EncoderLayer(settings, dropout) for _ in range(settings.encoder_layers))
        self.decoder = layer_list(DecoderLayer(settings, dropout) for _ in range(settings.decoder_layers))
        final_norm = Norm if settings.norm == "pre" else nn.Identity
        self.encoder_norm, self.decoder_norm = (final_norm(settings.width, feeds_products=True) for _ in range(2))
        self.attention_layers = settings.decoder_layers
        # The last layer but one aligns best (Garg et al. 2019, arXiv:1909.02074).
        self.link_layer = max(0, settings.decoder_layers - 2)

    def encode(self, source: Sentences) -> Tensor:
        stream = self._prepare(self.embed_source(source.ids), source)
        for layer in self.encoder:
            stream = layer.feed_forward(layer.self_attention(stream, source, causal=False))
        return self.encoder_norm(stream)  # (source tokens and spare rows, width)

    def forward(self, source: Sentences, target: Sentences) -> Tensor:
        encoded = self.encode(source)
        stream = self._prepare(self.embed_target(target.ids), target)
        for layer in self.decoder:
            stream = layer.self_attention(stream, target, causal=True)
            stream = layer.feed_forward(layer.source_attention(stream, target, encoded, source))
        return self.decoder_norm(stream)[: len(target.ids)]

    def _prepare(self, vectors: Tensor, sentences: Sentences) -> Tensor:
        return dropped(with_round_rows(with_positions(vectors, sentences)), self.dropout * self.training)

    def start(self, source: Sentences, beam: int, max_steps: int, attention_layers: Sequence[int] = ()) -> State:
        encoded, heads, sentences = self.encode(source), self.settings.heads, len(source.lengths)
        memories = [
            split_heads(source.pad(layer.source_attention.key_value(encoded)), 2 * heads).contiguous()
            for layer in self.decoder
        ]
        # Room for the longest translation allowed would be too large for the allocator to reuse, and the system would
        # have to clear new pages for every batch.
        usual_steps = min(max_steps, 3 * source.is_pad.shape[1] // 2 + 4)
        shape = sentences, 2 * heads, usual_steps * beam, self.settings.width // heads
        caches, ancestry = [memory.new_empty(shape) for memory in memories], encoded.new_empty(sentences, 1, 0)
        return TransformerState([padding_bias(source), *memories], [ancestry], attention_layers, caches=caches)

    def step(self, state: State, ids: Tensor) -> Step:
        assert isinstance(state, TransformerState)
        sentences, beam = ids.shape
        padding, *memories = state.by_sentence
        itself = torch.eye(beam, device=ids.device).log().expand(sentences, beam, beam)
        ancestry = state.by_hypothesis[0] = torch.cat([state.by_hypothesis[0], itself], dim=2)
        state.make_room(ancestry.shape[2])
        stream = self.embed_target(ids) + sinusoids(state.position + 1, self.settings.width, ids.device)[state.position]
        places, reported = None, []
        if suits_step_kernels(stream, self.settings.width // self.settings.heads):
            places = Places.of(sentences, beam, state.open_counts)
            stream = places.gathered(stream)
        for number, (layer, cache, memory) in enumerate(zip(self.decoder, state.caches, memories, strict=True)):
            stream = layer.self_attention.step(stream, cache, ancestry, places)
            report = number in state.attention_layers
            stream, weights = layer.source_attention.step(stream, memory, padding, report, places)
            stream = layer.feed_forward(stream)
            if weights is not None:
                reported.append(places.spread(weights) if places else weights)
        state.position += 1
        hidden = self.decoder_norm(stream)
        return Step(places.spread(hidden) if places else hidden, torch.stack(reported, dim=2) if reported else None)

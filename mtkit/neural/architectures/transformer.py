"""The Transformer of Vaswani et al. (2017), arXiv:1706.03762, with layer norm before or after each block.

`forward` reads whole sentences, laid end to end as (tokens, width). `step` reads one more token for each hypothesis
of a search, as (sentences, beam, width).
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtkit.neural.architectures.layers import (
    ActivatedLinear,
    Dropout,
    Linear,
    MultiHeadAttention,
    Norm,
    ResidualLinear,
    layer_list,
    padding_bias,
    split_heads,
)
from mtkit.neural.architectures.positions import at_position, with_positions
from mtkit.neural.architectures.simple_recurrence import Cell, RecurrentState, recur
from mtkit.neural.architectures.step_attention import Memory, TransformerState
from mtkit.neural.network import Network, State, Step
from mtkit.neural.network_settings import NetworkSettings
from mtkit.neural.sentences import Sentences

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "swish": functional.silu,
}


class Block(nn.Module):
    """A residual branch, `leave(x, f(enter(x)))`, where a subclass supplies f.

    post-norm, as in the paper's section 3.1:            norm(x + dropout(output(f(x))))
    pre-norm (Xiong et al. 2020, arXiv:2002.04745):      x + dropout(output(f(norm(x))))
    """

    def __init__(self, settings: NetworkSettings, dropout: float, inner_width: int) -> None:
        super().__init__()
        self.norm_first = settings.norm == "pre"
        self.norm = Norm(settings.width, only_multiplied=self.norm_first)
        self.output = ResidualLinear(inner_width, settings.width, dropout)

    def enter(self, stream: Tensor) -> Tensor:
        return self.norm(stream) if self.norm_first else stream

    def leave(self, stream: Tensor, inner: Tensor) -> Tensor:
        stream = self.output(inner, added_to=stream)
        return stream if self.norm_first else self.norm(stream)


class SelfAttention(Block):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__(settings, dropout, settings.width)
        self.query_key_value = Linear(settings.width, 3 * settings.width)
        self.attention = MultiHeadAttention(settings.heads)

    def forward(self, stream: Tensor, sentences: Sentences, causal: bool) -> Tensor:
        projected = self.query_key_value(self.enter(stream))
        return self.leave(stream, self.attention.within(projected, sentences, causal))

    def step(self, stream: Tensor, target: Memory | Cell) -> Tensor:
        projected = self.query_key_value(self.enter(stream))
        return self.leave(stream, target.within(projected))


class Recurrence(Block):
    """In a decoder with `--cell ssru`, it takes the place of self-attention."""

    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__(settings, dropout, settings.width)
        self.gate_candidate = Linear(settings.width, 2 * settings.width)

    def forward(self, stream: Tensor, sentences: Sentences, causal: bool) -> Tensor:
        return self.leave(stream, recur(self.gate_candidate(self.enter(stream)), sentences))

    def step(self, stream: Tensor, target: Memory | Cell) -> Tensor:
        return self.leave(stream, target.within(self.gate_candidate(self.enter(stream))))


class SourceAttention(Block):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__(settings, dropout, settings.width)
        self.query = Linear(settings.width, settings.width)
        self.key_value = Linear(settings.width, 2 * settings.width)
        self.attention = MultiHeadAttention(settings.heads)

    def forward(self, stream: Tensor, target: Sentences, encoded: Tensor, source: Sentences) -> Tensor:
        queries = self.query(self.enter(stream))
        return self.leave(stream, self.attention.across(queries, target, self.key_value(encoded), source))

    def step(self, stream: Tensor, source: Memory, report: bool) -> tuple[Tensor, Tensor | None]:
        context, weights = source.across(self.query(self.enter(stream)), report)
        return self.leave(stream, context), weights


class FeedForward(Block):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__(settings, dropout, settings.feed_forward)
        self.input = ActivatedLinear(settings.width, settings.feed_forward, ACTIVATIONS[settings.activation])

    def forward(self, stream: Tensor) -> Tensor:
        return self.leave(stream, self.input(self.enter(stream)))


class EncoderLayer(nn.Module):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__()
        self.self_attention = SelfAttention(settings, dropout)
        self.feed_forward = FeedForward(settings, dropout)

    def forward(self, stream: Tensor, source: Sentences) -> Tensor:
        stream = self.self_attention(stream, source, causal=False)
        return self.feed_forward(stream)


class DecoderLayer(nn.Module):
    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__()
        # A checkpoint holds Muon's state in the order in which the weights are made here.
        self.self_attention = Recurrence(settings, dropout) if settings.has_ssru else SelfAttention(settings, dropout)
        self.feed_forward = FeedForward(settings, dropout)
        self.source_attention = SourceAttention(settings, dropout)

    def forward(self, stream: Tensor, target: Sentences, encoded: Tensor, source: Sentences) -> Tensor:
        stream = self.self_attention(stream, target, causal=True)
        stream = self.source_attention(stream, target, encoded, source)
        return self.feed_forward(stream)

    def step(self, stream: Tensor, target: Memory | Cell, source: Memory, report: bool) -> tuple[Tensor, Tensor | None]:
        stream = self.self_attention.step(stream, target)
        stream, weights = self.source_attention.step(stream, source, report)
        return self.feed_forward(stream), weights


class Transformer(Network):
    def __init__(self, settings: NetworkSettings, dropout: float = 0.0) -> None:
        super().__init__(settings, dropout)
        self.drop = Dropout(dropout)
        self.encoder = layer_list(EncoderLayer(settings, dropout) for _ in range(settings.encoder_layers))
        self.decoder = layer_list(DecoderLayer(settings, dropout) for _ in range(settings.decoder_layers))
        final_norm = Norm if settings.norm == "pre" else nn.Identity
        self.encoder_norm, self.decoder_norm = (final_norm(settings.width, only_multiplied=True) for _ in range(2))
        self.attention_layers, self.link_layer = settings.decoder_layers, settings.link_layer

    def encode(self, source: Sentences) -> Tensor:
        """(source tokens, width)"""
        stream = self.drop(with_positions(self.embed_source(source.ids), source))
        for layer in self.encoder:
            stream = layer(stream, source)
        return self.encoder_norm(stream)

    def forward(self, source: Sentences, target: Sentences) -> Tensor:
        encoded = self.encode(source)
        stream = self.drop(with_positions(self.embed_target(target.ids), target))
        for layer in self.decoder:
            stream = layer(stream, target, encoded, source)
        return self.decoder_norm(stream)

    def sentence_vectors(self, source: Sentences) -> Tensor:
        return source.pad(self.encode(source)).sum(dim=1)

    def start(self, source: Sentences, beam: int, max_steps: int, attention_layers: Sequence[int] = ()) -> State:
        encoded, heads, sentences = self.encode(source), self.settings.heads, len(source.lengths)
        memories = [
            split_heads(source.pad(layer.source_attention.key_value(encoded)), 2 * heads).contiguous()
            for layer in self.decoder
        ]
        if self.settings.has_ssru:
            cells = [encoded.new_zeros(sentences, 1, self.settings.width, dtype=torch.float32) for _ in memories]
            return RecurrentState([padding_bias(source), *memories], cells, attention_layers)
        # Room for the longest translation allowed would be too large for the allocator to reuse, and the system would
        # have to clear new pages for every batch.
        usual_steps = min(max_steps, 3 * source.is_pad.shape[1] // 2 + 4)
        shape = sentences, 2 * heads, usual_steps * beam, self.settings.width // heads
        caches, ancestry = [memory.new_empty(shape) for memory in memories], encoded.new_empty(sentences, 1, 0)
        return TransformerState([padding_bias(source), *memories], [ancestry], attention_layers, caches=caches)

    def step(self, state: State, ids: Tensor) -> Step:
        assert isinstance(state, TransformerState | RecurrentState)
        stream = at_position(self.embed_target(ids), state.position)
        return self.step_layers(stream, state.advance(), state.attention_layers)

    def step_layers(
        self, stream: Tensor, memories: Sequence[tuple[Memory | Cell, Memory]], attention_layers: Sequence[int]
    ) -> Step:
        reported = []
        for number, (layer, (target, source)) in enumerate(zip(self.decoder, memories, strict=True)):
            stream, weights = layer.step(stream, target, source, report=number in attention_layers)
            if weights is not None:
                reported.append(weights)
        return Step(self.decoder_norm(stream), torch.stack(reported, dim=-3) if reported else None)

"""The steps of a Transformer's search on a GPU, with the decoder's layers recorded once for many steps.

A recording has fixed shapes. So it attends to a window of the caches that is wider than what has been written, and goes
on computing the rows of sentences that have finished. A new one is made when the window is full or most rows are idle.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from mtkit.neural.architectures.layers import split_heads
from mtkit.neural.architectures.positions import at_position
from mtkit.neural.architectures.step_attention import Memory, TransformerState
from mtkit.neural.architectures.transformer import Transformer
from mtkit.neural.network import State, Step
from mtkit.neural.recording import Recorder
from mtkit.neural.sentences import Sentences

STEPS_IN_WINDOW = 24
COLUMN_MULTIPLE = 16  # Torch's attention would pad any other bias itself, in each layer.
FREE_ROWS = 256  # So many idle hypotheses cost a GPU less than a new recording would.


@functools.cache
def _recorder(device: torch.device) -> Recorder:
    return Recorder(device)


class ReplayedSteps:
    """It stands in for the network, in one search at a time."""

    def __init__(self, network: Transformer) -> None:
        self._network, self.link_layer = network, network.link_layer
        self._window: _Window | None = None

    def start(self, source: Sentences, beam: int, max_steps: int, attention_layers: Sequence[int] = ()) -> State:
        self._window = None
        return self._network.start(source, beam, max_steps, attention_layers)

    def step(self, state: State, ids: Tensor) -> Step:
        if not (state.position and isinstance(state, TransformerState)):  # The first step has a narrower beam.
            return self._network.step(state, ids)
        stream = at_position(self._network.embed_target(ids), state.position)
        if not (self._window and self._window.suits(state)):
            self._window = None  # It holds the caches that the next one may replace.
            self._window = _Window(self._network, state, stream)
        state.advance()
        return self._window.step(stream, ancestry=state.by_hypothesis[0])


@dataclass
class _WindowMemory(Memory):
    columns: Tensor  # (beam,): where this step writes

    def within(self, projected: Tensor) -> Tensor:
        queries, keys_and_values = projected.tensor_split([projected.shape[2] // 3], dim=2)
        self.keys_and_values.index_copy_(2, self.columns, split_heads(keys_and_values, self.keys_and_values.shape[1]))
        return self.across(queries, report=False)[0]


class _Window:
    def __init__(self, network: Transformer, state: TransformerState, stream: Tensor) -> None:
        (padding, *sources), (sentences, beam, written) = state.by_sentence, state.by_hypothesis[0].shape
        width = -(-(written + STEPS_IN_WINDOW * beam) // COLUMN_MULTIPLE) * COLUMN_MULTIPLE
        for layer, cache in enumerate(state.caches):
            if cache.shape[2] < width:
                state.caches[layer] = functional.pad(cache, (0, 0, 0, width - cache.shape[2]))
            state.caches[layer][:, :, written:width] = 0  # A weight of zero would not hide a NaN.
        self._stream, self._columns = torch.zeros_like(stream), torch.arange(beam, device=stream.device)
        self._bias = state.by_hypothesis[0].new_full((sentences, beam, width), -torch.inf)
        memories = [(_WindowMemory(cache, self._bias, self._columns), Memory(source, padding))
                    for cache, source in zip(state.caches, sources, strict=True)]
        layers = functools.partial(network.step_layers, self._stream, memories, state.attention_layers)
        self._replay = _recorder(stream.device).record(layers)

    def suits(self, state: TransformerState) -> bool:
        (sentences, beam, written), (rows, own_beam, width) = state.by_hypothesis[0].shape, self._bias.shape
        is_wasteful = 2 * sentences <= rows and (rows - sentences) * beam > FREE_ROWS
        return beam == own_beam and written + beam <= width and not is_wasteful

    def step(self, stream: Tensor, ancestry: Tensor) -> Step:
        sentences, beam, columns = ancestry.shape
        self._stream[:sentences], self._bias[:sentences, :, :columns] = stream, ancestry
        torch.arange(columns - beam, columns, out=self._columns)
        hidden, attention = self._replay()
        # Another network of an ensemble is replayed before these are read.
        return Step(hidden[:sentences].clone(), None if attention is None else attention[:sentences].clone())

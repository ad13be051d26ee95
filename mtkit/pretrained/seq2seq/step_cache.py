"""The keys and values that a pretrained decoder keeps during a search.

transformers' own cache makes new tensors at each step, each a little larger than any hole that the last ones left in
the heap. A long search would take several times the memory that it uses.
"""

from typing import Any

from torch import Tensor
from torch.nn import functional
from transformers.cache_utils import Cache, DynamicCache, DynamicLayer, EncoderDecoderCache

FIRST_ROOM = 32  # steps; it doubles when it is full


def step_cache() -> Any:
    return EncoderDecoderCache(Cache(layer_class_to_replicate=_RoomyLayer), DynamicCache())


class _RoomyLayer(DynamicLayer):
    """`keys` and `values` are the written part of tensors that stay: (hypotheses, heads, steps, head width)."""

    def update(self, keys: Tensor, values: Tensor, *_: object, **__: object) -> tuple[Tensor, Tensor]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self._rooms = [keys[:, :, :0], values[:, :, :0]]
        start = self.get_seq_length()
        end = start + keys.shape[2]
        if end > self._rooms[0].shape[2]:
            self._rooms = [functional.pad(room, (0, 0, 0, max(end - 1, FIRST_ROOM))) for room in self._rooms]
        self._rooms[0][:, :, start:end], self._rooms[1][:, :, start:end] = keys, values
        self.keys, self.values = (room[:, :, :end] for room in self._rooms)
        return self.keys, self.values

    def reorder_cache(self, rows: Tensor) -> None:
        if len(rows) > len(self.keys):
            self._rooms = [room[rows] for room in self._rooms]
        else:
            for written in (self.keys, self.values):
                written[: len(rows)] = written.index_select(0, rows)
            self._rooms = [room[: len(rows)] for room in self._rooms]
        self.keys, self.values = (room[:, :, : self.keys.shape[2]] for room in self._rooms)

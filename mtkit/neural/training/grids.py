"""Batches padded to a grid of round sides, so that a run meets few shapes and a GPU can replay its work for each."""

import numpy as np
import torch
from torch import Tensor

from mtkit.neural.sentences import Sentences
from mtkit.neural.training.batching import Batch
from mtkit.neural.training.loss import PADDING

SIGNIFICANT_BITS = 4  # of each side, which so grows by a sixteenth on average


def on_grid(batch: Batch, copies: int) -> Batch:
    """For a batch on the host, which holds so many `copies` of its pairs one after the other.

    Every place of the grid becomes a token. Those that were not tokens are hidden from attention, and have no loss.
    """
    pairs = len(batch.source.lengths) // copies
    count = rounded_up(pairs)
    rows = (np.arange(copies)[:, None] * count + np.arange(pairs)).ravel()
    columns = rounded_up(max(batch.source.is_pad.shape[1], batch.target.is_pad.shape[1]))
    source, target = (_Grid(side, rows, (copies * count, columns)) for side in (batch.source, batch.target))
    links = None if batch.links is None else target.spread(batch.links, 0)
    return Batch(source.sentences(), target.sentences(), target.spread(batch.gold, PADDING), links)


def rounded_up(number: int) -> int:
    unit = 1 << max(number.bit_length() - SIGNIFICANT_BITS, 0)
    return -(-number // unit) * unit


class _Grid:
    """One side of a batch, with its sentences in the given rows."""

    def __init__(self, packed: Sentences, rows: np.ndarray, shape: tuple[int, int]) -> None:
        self._ids, self._lengths = packed.ids, np.ones(shape[0], np.int64)  # Attention needs one place that it may see.
        self._lengths[rows] = packed.lengths
        self._slots = rows.repeat(packed.lengths) * shape[1] + packed.positions.numpy()
        self._is_pad = np.arange(shape[1]) >= self._lengths[:, None]

    def spread(self, values: Tensor, filler: int) -> Tensor:
        spread = np.full((self._is_pad.size, *values.shape[1:]), filler, np.int64)
        spread[self._slots] = values.numpy()
        return torch.from_numpy(spread)

    def sentences(self) -> Sentences:
        places = np.arange(self._is_pad.size)
        positions, slots, is_pad = map(torch.from_numpy, (places % self._is_pad.shape[1], places, self._is_pad))
        return Sentences(self.spread(self._ids, 0), positions, slots, is_pad, self._lengths)

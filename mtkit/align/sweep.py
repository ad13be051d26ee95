"""Passes over a corpus, chunk by chunk, on several threads and within a memory budget."""

import os
import tempfile
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple, TypeVar

import numpy as np

from mtkit.align.cooccurrence import build_table, index_cells
from mtkit.align.corpus import CHUNK_CELLS, Corpus, Pairs, cut, slice_pairs
from mtkit.streams import map_in_order

Result = TypeVar("Result")

DEFAULT_MEMORY = 2 << 30
CELL_BYTES = 4
ENTRY_BYTES = 44  # the table, its ratios and counts, and the model's sparse rows


class Chunk(NamedTuple):
    pairs: Pairs
    entries: np.ndarray  # uint32: each cell's entry in the table


class Sweeper:
    """A corpus's table and its cells' entries: as many as fit are kept, and the rest found again in each pass."""

    def __init__(self, corpus: Corpus, threads: int, max_memory: int = DEFAULT_MEMORY) -> None:
        self.corpus, self.threads = corpus, threads
        self.table = build_table(corpus.pairs, len(corpus.source_words), len(corpus.target_words), threads)
        table_bytes = ENTRY_BYTES * len(self.table.targets)
        self._table_fits = table_bytes <= max_memory
        # Finding entries reads the table once for each segment, so short segments would be slow.
        segment_cells = max(len(self.table.targets), 8 * CHUNK_CELLS)
        spare_cells = (max_memory - table_bytes) // CELL_BYTES - segment_cells
        starts = corpus.pairs.cell_starts[: corpus.lines + 1]
        segments = groupby(cut(starts, CHUNK_CELLS), lambda chunk: starts[chunk[0]] // segment_cells)
        self._segments = [list(chunks) for _, chunks in segments]
        self._kept = [self._index(chunks) for chunks in self._segments if starts[chunks[-1][1]] <= spare_cells]

    def map(self, work: Callable[[Chunk], Result]) -> Iterator[Result]:
        """The result for each chunk, in order. The chunks are the same whatever the threads and the budget."""
        yield from map_in_order(work, (chunk for segment in self._kept for chunk in segment), self.threads)
        for chunks in self._segments[len(self._kept) :]:
            yield from map_in_order(work, self._index(chunks), self.threads)

    def table_array(self, dtype: type) -> np.ndarray:
        """Two zeros for each entry of the table; past the budget, in a nameless file that the system pages."""
        shape = len(self.table.targets), 2
        if self._table_fits:
            return np.zeros(shape, dtype)
        with tempfile.TemporaryFile() as file:
            if hasattr(os, "posix_fallocate"):  # A full disk is then an error here, and not a crash in a kernel.
                os.posix_fallocate(file.fileno(), 0, 2 * shape[0] * np.dtype(dtype).itemsize)
            return np.asarray(np.memmap(file, dtype, "w+", shape=shape))

    def _index(self, chunks: list[tuple[int, int]]) -> list[Chunk]:
        pairs = self.corpus.pairs
        segment = slice_pairs(pairs, chunks[0][0], chunks[-1][1])
        entries = index_cells(segment, self.table, len(self.corpus.target_words), self.threads)
        starts = pairs.cell_starts[[first for first, _ in chunks]]
        shares = np.split(entries, starts[1:] - starts[0])
        return [Chunk(slice_pairs(pairs, *chunk), share) for chunk, share in zip(chunks, shares, strict=True)]

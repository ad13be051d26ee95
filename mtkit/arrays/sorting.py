"""A sort of more rows than fit in memory.

Threads sort batches into runs, which a spool keeps. To merge, samples of the runs cut the keys into ranges
of about a block each; a thread then collects one range from every run, sorts it and works on it at once.
So merging is as parallel as sorting, and what comes out never depends on where the cuts fall.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from mtkit.arrays.rows import first_at_least, sort_rows
from mtkit.arrays.spool import Spool, Workspace
from mtkit.streams import map_in_order

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_RUNS = 200  # This many of one generation are merged into one run, so that a block is not read in crumbs.
SAMPLES_PER_BATCH = 256
SMALLEST_STRIDE = 64  # between samples, which stay in memory


class RowFormat(NamedTuple):
    columns: int
    key_columns: int  # the leading ones, by which rows are sorted
    group_columns: int  # rows that agree in this many leading columns come in one block
    add_counts: bool = False  # whether rows with equal keys become one, their last column added up


class _Run(NamedTuple):
    spool: Spool
    positions: np.ndarray  # in the spool: of each sample, the first row among them, and then of the run's end
    samples: np.ndarray  # the group columns of those rows


class RowSorter:
    """Sorts int32 rows stably: equal keys keep the order in which they were added."""

    def __init__(self, row_format: RowFormat, workspace: Workspace) -> None:
        self.format, self._workspace = row_format, workspace
        self._generations: list[list[_Run]] = []  # Each shares a spool; the later hold the earlier rows.

    def __len__(self) -> int:
        """The rows held. Equal keys in different runs are not yet added up."""
        return _length([run for runs in self._generations for run in runs])

    def extend(self, make_rows: Callable[[Item], np.ndarray], items: Iterable[Item]) -> None:
        """Add the rows made from each item, which should come to about a block. Threads make and sort them."""
        for rows in map_in_order(lambda item: self.sort(make_rows(item)), items, self._workspace.threads):
            self.add_sorted(rows)

    def sort(self, rows: np.ndarray) -> np.ndarray:
        """Prepare a batch for `add_sorted`. Any thread may call this."""
        return sort_rows(rows, self.format.key_columns, self.format.add_counts)

    def add_sorted(self, rows: np.ndarray) -> None:
        if len(rows):
            self._add_run([rows], generation=0)

    def map_blocks(self, work: Callable[[np.ndarray], Result]) -> Iterator[Result]:
        """The results of `work`, run on threads, for each block of the sorted rows in turn. No block is empty."""
        return self._merge([run for runs in reversed(self._generations) for run in runs], work)

    def drain(self) -> Spool:
        """All the rows in order, where they can be counted and read again. It empties the sorter."""
        spool = Spool(self.format.columns, self._workspace)
        for rows in self.map_blocks(lambda rows: rows):
            spool.append(rows)
        self.clear()
        return spool

    def clear(self) -> None:
        """Free the memory and disk space."""
        self._generations.clear()

    def _add_run(self, blocks: Iterable[np.ndarray], generation: int) -> None:
        if generation == len(self._generations):
            self._generations.append([])
        runs = self._generations[generation]
        spool = runs[0].spool if runs else Spool(self.format.columns, self._workspace)
        positions, samples = [], []
        for rows in blocks:
            stride = max(len(rows) // SAMPLES_PER_BATCH, SMALLEST_STRIDE)
            positions.append(np.arange(len(spool), len(spool) + len(rows), stride))
            samples.append(rows[::stride, : self.format.group_columns].copy())
            spool.append(rows)
        runs.append(_Run(spool, np.append(np.concatenate(positions), len(spool)), np.concatenate(samples)))
        if len(runs) == MOST_RUNS:
            self._generations[generation] = []
            self._add_run(self._merge(runs, lambda rows: rows), generation + 1)

    def _merge(self, runs: list[_Run], work: Callable[[np.ndarray], Result]) -> Iterator[Result]:
        if not runs:
            return iter(())
        row_bytes = 4 * self.format.columns
        cuts = _choose_cuts(runs, max(self._workspace.block_bytes(_length(runs) * row_bytes) // row_bytes, 1))
        bounds = [_bounds(run, cuts) for run in runs]

        def collect(block: int) -> np.ndarray:
            parts = []
            for run, (starts, stops) in zip(runs, bounds, strict=True):
                rows = run.spool.read(int(starts[block]), int(stops[block]))
                stop = first_at_least(rows, cuts[block + 1]) if block + 1 < len(cuts) else len(rows)
                parts.append(rows[first_at_least(rows, cuts[block]) : stop])
            return np.concatenate(parts)

        return map_in_order(lambda block: work(self.sort(collect(block))), range(len(cuts)), self._workspace.threads)


def _length(runs: list[_Run]) -> int:
    return sum(int(run.positions[-1] - run.positions[0]) for run in runs)


def _choose_cuts(runs: list[_Run], block_rows: int) -> np.ndarray:
    """The lowest key of each block."""
    samples = np.concatenate([run.samples for run in runs])
    weights = np.concatenate([np.diff(run.positions) for run in runs])
    order = np.argsort(_as_strings(samples), kind="stable")
    blocks = (np.cumsum(weights[order]) - weights[order]) // block_rows
    cuts = samples[order[np.diff(blocks, prepend=-1) > 0]]
    return cuts[np.unique(_as_strings(cuts), return_index=True)[1]]


def _bounds(run: _Run, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each block, a stretch of the run that surely holds its rows."""
    samples_below = np.searchsorted(_as_strings(run.samples), _as_strings(cuts))
    return run.positions[np.maximum(samples_below - 1, 0)], run.positions[np.append(samples_below[1:], -1)]


def _as_strings(keys: np.ndarray) -> np.ndarray:
    """Rows as byte strings that NumPy compares in the same order."""
    return keys.astype(">i4").view(f"S{4 * keys.shape[1]}").reshape(-1)

"""The table of word pairs that meet in some sentence pair, and each cell's entry in it.

Both directions and all iterations share this one look-up. It is made one source word at a time, over the places where
that word occurs, so that an array indexed by target word stands in for a hash table and threads own whole rows.
"""

from typing import NamedTuple

import numpy as np

from mtkit.align.corpus import Pairs, cut, offsets
from mtkit.arrays.kernels import kernel
from mtkit.streams import UserError, map_in_order

MAX_ENTRIES = 2**32 - 1


class Table(NamedTuple):
    """Source word `e` meets the target words `targets[starts[e]:starts[e + 1]]`."""

    starts: np.ndarray  # int64
    targets: np.ndarray  # uint32; unsigned indices spare each access Numba's test for a negative one


class Occurrences(NamedTuple):
    """Source word `e` is in the pairs `pairs[starts[e]:starts[e + 1]]`, at those `positions`."""

    starts: np.ndarray  # int64
    pairs: np.ndarray  # int32
    positions: np.ndarray  # int16


def build_table(pairs: Pairs, source_size: int, target_size: int, threads: int) -> Table:
    places = _occurrences(pairs, source_size)

    def list_rows(words: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        first, last = words
        met = places.pairs[places.starts[first] : places.starts[last]]
        most = min((pairs.target.starts[met + 1] - pairs.target.starts[met]).sum(), (last - first) * target_size)
        lengths, targets = np.zeros(last - first, np.int64), np.empty(most + 1, np.uint32)
        _list_targets(pairs, places, first, np.full(target_size, -1, np.int32), lengths, targets)
        return lengths, targets[: lengths.sum()].copy()

    empty = np.zeros(0, np.int64), np.zeros(0, np.uint32)
    lengths, targets = zip(empty, *map_in_order(list_rows, _word_ranges(places), threads), strict=True)
    table = Table(offsets(np.concatenate(lengths)), np.concatenate(targets))
    if len(table.targets) > MAX_ENTRIES:
        raise UserError("over four billion different word pairs; train on a sample with --save, then use --load")
    return table


def index_cells(pairs: Pairs, table: Table, target_size: int, threads: int) -> np.ndarray:
    """For each cell of `pairs`, its entry in the table."""
    places = _occurrences(pairs, len(table.starts) - 1)
    entries = np.empty(pairs.cell_starts[-1], np.uint32)

    def index_rows(words: tuple[int, int]) -> None:
        _index_rows(pairs, places, table, *words, np.empty(target_size, np.uint32), entries)

    list(map_in_order(index_rows, _word_ranges(places), threads))
    return entries


def _word_ranges(places: Occurrences) -> list[tuple[int, int]]:
    return cut(places.starts, max(len(places.pairs) // 128, 1 << 14))


def _occurrences(pairs: Pairs, source_size: int) -> Occurrences:
    tokens = len(pairs.source.words)
    starts = offsets(np.bincount(pairs.source.words, minlength=source_size))
    places = Occurrences(starts, np.empty(tokens, np.int32), np.empty(tokens, np.int16))
    _sort_by_word(pairs, starts.copy(), places)
    return places


@kernel
def _sort_by_word(pairs: Pairs, next_place: np.ndarray, places: Occurrences) -> None:
    words, starts = pairs.source
    for pair in range(len(starts) - 1):
        for token in range(starts[pair], starts[pair + 1]):
            place = next_place[words[token]]
            places.pairs[place], places.positions[place] = pair, token - starts[pair]
            next_place[words[token]] = place + 1


@kernel
def _list_targets(
    pairs: Pairs, places: Occurrences, first: int, met_by: np.ndarray, lengths: np.ndarray, targets: np.ndarray
) -> None:
    words, starts = pairs.target
    count = 0
    for source in range(first, first + len(lengths)):
        row_start = count
        for place in range(places.starts[source], places.starts[source + 1]):
            pair = places.pairs[place]
            for token in range(starts[pair], starts[pair + 1]):
                target = np.uint32(words[np.uint64(token)])
                targets[np.uint64(count)] = target  # Kept only if new: a branch here would be mispredicted.
                count += met_by[target] != source
                met_by[target] = source
        lengths[source - first] = count - row_start


@kernel
def _index_rows(
    pairs: Pairs, places: Occurrences, table: Table, first: int, last: int, entry_of: np.ndarray, entries: np.ndarray
) -> None:
    words, starts = pairs.target
    for source in range(first, last):
        if places.starts[source] < places.starts[source + 1]:
            for entry in range(table.starts[source], table.starts[source + 1]):
                entry_of[table.targets[np.uint64(entry)]] = entry
        for place in range(places.starts[source], places.starts[source + 1]):
            pair = places.pairs[place]
            start, length = starts[pair], starts[pair + 1] - starts[pair]
            row = pairs.cell_starts[pair] + places.positions[place] * length
            for j in range(length):
                entries[np.uint64(row + j)] = entry_of[np.uint32(words[np.uint64(start + j)])]

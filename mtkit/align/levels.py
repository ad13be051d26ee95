"""Kernels that turn link counts into translation ratios, and look those up for a table of word pairs.

The *ratio* of an emitted word f and a given word e is p(f | e) / p(f). Unlike the probability, it means the same for
a word and for its prefix, and is 1 where nothing is known. Column 0 of an array is forward, column 1 reverse.
"""

import math
from typing import NamedTuple

import numpy as np

from mtkit.align.cooccurrence import Table
from mtkit.align.lattice import ONE_COUNT
from mtkit.arrays.kernels import inlined, kernel

SMALLEST_RATIO = 1e-12  # keeps products of a few ratios clear of float32's slow subnormal numbers
ROUNDING = 1e-3  # a share of a count that float32 may have invented


class Rows(NamedTuple):
    """A sparse matrix of source keys by target keys, with two numbers in each entry."""

    starts: np.ndarray  # int64
    targets: np.ndarray  # uint32
    values: np.ndarray  # float32 (entries, 2)


class Level(NamedTuple):
    """ratio(f, e) = the entry for their keys + backoff[e's key] * the ratio at the next coarser level."""

    rows: Rows
    source_backoff: np.ndarray  # float32
    target_backoff: np.ndarray  # float32


class Groups(NamedTuple):
    """The source words with key `k` are `words[starts[k]:starts[k + 1]]`."""

    starts: np.ndarray  # int64
    words: np.ndarray  # int64


@kernel
def pool(
    table: Table, counts: np.ndarray, groups: Groups, keys: np.ndarray, least: float, slots: np.ndarray, out: Rows
) -> None:
    """Sum the counts of word pairs by source group and target key, without those under `least`. `slots` is all -1."""
    size, threshold = 0, np.int64(least * ONE_COUNT)
    for row in range(len(groups.starts) - 1):
        row_start = size
        for member in range(groups.starts[row], groups.starts[row + 1]):
            word = groups.words[member]
            for entry in range(np.uint64(table.starts[word]), np.uint64(table.starts[word + 1])):
                if max(counts[entry, 0], counts[entry, 1]) > threshold:
                    key = keys[table.targets[entry]]
                    if slots[key] < row_start:
                        slots[key], out.targets[size] = size, key
                        out.values[size, 0] = out.values[size, 1] = 0
                        size += 1
                    for column in range(2):
                        out.values[np.uint64(slots[key]), column] += counts[entry, column] / ONE_COUNT
        out.starts[row + 1] = size


@kernel
def add_margins(rows: Rows, agreed: bool, dirichlet: float, by_source: np.ndarray, by_target: np.ndarray) -> None:
    """Sum for each key its counts (column 0), and what smoothing takes from them or adds to them (column 1).

    `agreed` counts are sum(q) and sum(q^2) over the posteriors q of a pair's links, so sum(q^2) / sum(q) is what a
    typical link adds to its own count. Taking that off approximates leave-one-out training (Wang, Utiyama, Finch,
    Watanabe and Sumita 2015): a rare word can no longer claim whatever happens to stand beside it.
    """
    for row in range(len(rows.starts) - 1):
        links = changes = 0.0
        for entry in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            forward, reverse, change = rows.values[entry, 0], rows.values[entry, 1], dirichlet
            if agreed:
                change, reverse = min(forward, reverse / forward), forward
                left = forward - change
                rows.values[entry, 0] = rows.values[entry, 1] = left if left > ROUNDING * forward else 0
            links, changes = links + forward, changes + change
            by_target[rows.targets[entry], 0] += reverse
            by_target[rows.targets[entry], 1] += change
        by_source[row, 0], by_source[row, 1] = links, changes


@kernel
def rescale(rows: Rows, dirichlet: float, by_source: np.ndarray, by_target: np.ndarray) -> None:
    """Multiply each count by its two keys' factors, and close up the entries that are not lost in rounding.

    With a `dirichlet` prior a count first becomes exp(digamma(count + prior)), as in variational Bayes.
    """
    size = start = 0
    for row in range(len(rows.starts) - 1):
        for entry in range(np.uint64(start), np.uint64(rows.starts[row + 1])):
            forward, reverse = np.float64(rows.values[entry, 0]), np.float64(rows.values[entry, 1])
            if dirichlet:
                forward = np.float64(_exp_digamma(forward + dirichlet))
                reverse = np.float64(_exp_digamma(reverse + dirichlet))
            target, kept = rows.targets[entry], np.uint64(size)
            forward *= by_source[row, 0] * by_target[target, 0]
            reverse *= by_source[row, 1] * by_target[target, 1]
            rows.targets[kept], rows.values[kept, 0], rows.values[kept, 1] = target, forward, reverse
            size += max(forward, reverse) > SMALLEST_RATIO
        start, rows.starts[row + 1] = rows.starts[row + 1], size


@kernel
def exp_digamma(numbers: np.ndarray) -> None:
    """In place."""
    for index in range(len(numbers)):
        numbers[index] = _exp_digamma(numbers[index])


@inlined
def _exp_digamma(x: float) -> float:
    # digamma(x) = digamma(x + 2) - 1/x - 1/(x + 1), and exp(digamma(y + 1/2)) = y + 1/(24 y) - 37/(5760 y^3) + ...
    y = x + 1.5
    return (y + 1 / (24 * y) - 37 / (5760 * y * y * y)) * math.exp(-(2 * x + 1) / (x * (x + 1)))


@kernel
def fill_by_spelling(
    table: Table, first: int, last: int, signatures: tuple, rarities: tuple, copying: np.ndarray, ratios: np.ndarray
) -> None:
    """The coarsest level: 1, plus the chance that one word is a copy of the other, over that word's probability.

    `copying[shared, total]` is that chance for words with `total` letter pairs between them, and `shared` in common.
    """
    (source_bits, target_bits), (source_rarity, target_rarity) = signatures, rarities
    for source in range(first, last):
        low, high = source_bits[source, 0], source_bits[source, 1]
        size = _count_bits(low) + _count_bits(high)
        for entry in range(np.uint64(table.starts[source]), np.uint64(table.starts[source + 1])):
            target = table.targets[entry]
            other_low, other_high = target_bits[target, 0], target_bits[target, 1]
            shared = _count_bits(low & other_low) + _count_bits(high & other_high)
            chance = copying[shared, size + _count_bits(other_low) + _count_bits(other_high)]
            ratios[entry, 0] = 1 + chance * target_rarity[target]
            ratios[entry, 1] = 1 + chance * source_rarity[source]


@inlined
def _count_bits(bits: np.uint64) -> np.uint64:
    count = np.uint64(0)
    while bits:  # LLVM turns this loop into one instruction.
        bits &= bits - np.uint64(1)
        count += np.uint64(1)
    return count


@kernel
def refine(
    table: Table, first: int, last: int, level: Level, keys: tuple, dense: np.ndarray, ratios: np.ndarray
) -> None:
    """Apply one level to the ratios of the coarser ones. `dense` is zeros, two for each target key."""
    (source_keys, target_keys), rows = keys, level.rows
    for source in range(first, last):
        key = source_keys[source]
        for entry in range(np.uint64(rows.starts[key]), np.uint64(rows.starts[key + 1])):
            dense[rows.targets[entry], 0], dense[rows.targets[entry], 1] = rows.values[entry, 0], rows.values[entry, 1]
        backoff, least = level.source_backoff[key], np.float32(SMALLEST_RATIO)
        for entry in range(np.uint64(table.starts[source]), np.uint64(table.starts[source + 1])):
            other = target_keys[table.targets[entry]]
            ratios[entry, 0] = max(dense[other, 0] + backoff * ratios[entry, 0], least)
            ratios[entry, 1] = max(dense[other, 1] + level.target_backoff[other] * ratios[entry, 1], least)
        for entry in range(np.uint64(rows.starts[key]), np.uint64(rows.starts[key + 1])):
            dense[rows.targets[entry], 0] = dense[rows.targets[entry], 1] = 0

"""Hash functions, and an open-addressing table from 64-bit keys to dense numbers.

Hashes are int64 throughout, wrapping on overflow: Numba turns mixed signed and unsigned arithmetic into floats.
"""

from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import inlined

ABSENT = -1
_GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)  # 2^64 divided by the golden ratio, as a signed number


class HashTable(NamedTuple):
    keys: np.ndarray  # int64, a power of two of them
    values: np.ndarray  # int32; ABSENT marks a free slot


def slots_for(entries: int) -> int:
    """A power of two that leaves linear probing at least half its slots free."""
    return 1 << max(2 * entries - 1, 3).bit_length()


def new_hash_table(entries: int) -> HashTable:
    slots = slots_for(entries)
    return HashTable(np.zeros(slots, np.int64), np.full(slots, ABSENT, np.int32))


@inlined
def mix(seed: int, value: int) -> int:
    """Fold `value` into a running hash. Every bit of the result is usable."""
    mixed = (seed ^ value) * _GOLDEN
    mixed = (mixed ^ ((mixed >> 32) & 0xFFFFFFFF)) * _GOLDEN
    return (mixed ^ ((mixed >> 29) & 0x7FFFFFFFF)) + _GOLDEN


@inlined
def find_slot(table: HashTable, key: int) -> int:
    """The slot that holds `key`, or the free one where it belongs."""
    mask = len(table.keys) - 1
    slot = mix(0, key) & mask
    while table.values[slot] != ABSENT and table.keys[slot] != key:
        slot = (slot + 1) & mask
    return slot

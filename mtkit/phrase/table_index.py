"""Finding rows by the hash of their words.

An index is an int32 matrix sorted by its first two columns, which hold a 62-bit hash: even among a billion
phrases, fewer than one lookup in a billion finds a wrong one.
"""

import numpy as np

from mtkit.arrays.hashing import mix
from mtkit.arrays.kernels import inlined, kernel, step

KEY_COLUMNS = 2
KEY_MASK = (1 << 62) - 1
_HALF_BITS = 31
BETWEEN_SIDES = -2  # Hashed between a pair's source and target; no word has this id.


def index_rows(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    keys = keys & KEY_MASK
    return np.column_stack([keys >> _HALF_BITS, keys & ((1 << _HALF_BITS) - 1), values]).astype(np.int32)


@inlined
def hash_words(code: int, words: np.ndarray, start: int, end: int) -> int:
    for position in range(start, end):
        code = mix(code, words[position])
    return code


@kernel
def hash_rows(source: np.ndarray, target: np.ndarray, starts: np.ndarray, hashes: np.ndarray) -> None:
    """For each row, the hash of its source and that of the pair."""
    for row in range(len(hashes)):
        hashes[row, 0] = hash_words(0, source, starts[row, 0], starts[row + 1, 0])
        hashes[row, 1] = hash_words(mix(hashes[row, 0], BETWEEN_SIDES), target, starts[row, 1], starts[row + 1, 1])


@step
def find_rows(index: np.ndarray, code: int) -> tuple[int, int]:
    """The range of rows with this hash. Hashes are spread evenly, so interpolation takes about four probes."""
    key, rows_per_key = code & KEY_MASK, len(index) / KEY_MASK
    low, high, guess = 0, len(index), int(key * rows_per_key)
    while low < high:
        guess = min(max(guess, low), high - 1)
        found = _key(index, guess)
        low, high = (guess + 1, high) if found < key else (low, guess)
        guess += int((key - found) * rows_per_key)
    while high < len(index) and _key(index, high) == key:
        high += 1
    return low, high


@inlined
def _key(index: np.ndarray, row: int) -> int:
    return (index[row, 0] << _HALF_BITS) | index[row, 1]

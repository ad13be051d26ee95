"""Sorting and grouping, in memory, the rows of a C-ordered int32 matrix whose key columns are not negative."""

import numpy as np

from mtkit.arrays.instructions import plain_int, prefetch
from mtkit.arrays.kernels import inlined, kernel, step

_INSERTION_SORT_ROWS = 8
_MOST_PACKED_COLUMNS = 8
_ROWS_AHEAD = 24  # Sorted rows lie scattered in memory, so each is asked for this long before it is needed.


def sort_rows(rows: np.ndarray, key_columns: int, add_counts: bool = False) -> np.ndarray:
    """A stable sort by the leading columns. With `add_counts`, equal keys become one row and their last column adds up.

    NumPy's vectorised sort does most of the work, on 64 bits that hold the start of the key and the row's number.
    """
    number_bits = len(rows).bit_length()
    order = np.empty(len(rows), np.int64)
    packed_columns = _pack_keys(rows, min(key_columns, _MOST_PACKED_COLUMNS), number_bits, order)
    order.sort()
    _break_ties(rows, packed_columns, key_columns, number_bits, order, np.empty_like(order))
    result = np.empty_like(rows)
    return result[: _gather(rows, order, key_columns, add_counts, result)]


def shared_columns(rows: np.ndarray, key_columns: int) -> np.ndarray:
    """For each row, how many of its leading key columns equal those of the row above; 0 for the first."""
    shared = np.zeros(len(rows), np.int32)
    _count_shared(rows, key_columns, shared)
    return shared


@kernel
def first_at_least(rows: np.ndarray, key: np.ndarray) -> int:
    """The first of the sorted rows whose leading columns are not below `key`."""
    low, high = 0, len(rows)
    while low < high:
        middle, column = (low + high) // 2, 0
        while column < len(key) and rows[middle, column] == key[column]:
            column += 1
        if column < len(key) and rows[middle, column] < key[column]:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def cell(rows: np.ndarray, row: int, column: int) -> int:
    """`rows[row, column]` without Numba's tests for negative indices."""
    return rows[np.uint64(row), np.uint64(column)]


@inlined
def _first_difference(rows: np.ndarray, one: int, other: int, start: int, stop: int) -> int:
    while start < stop and cell(rows, one, start) == cell(rows, other, start):
        start += 1
    return start


@inlined
def _precedes(rows: np.ndarray, one: int, other: int, start: int, stop: int) -> bool:
    column = _first_difference(rows, one, other, start, stop)
    return column < stop and cell(rows, one, column) < cell(rows, other, column)


@kernel
def _pack_keys(rows: np.ndarray, columns: int, number_bits: int, keys: np.ndarray) -> int:
    """Returns how many columns fitted whole."""
    used_bits, width = 0, 1
    for row in range(len(rows)):
        for column in range(columns):
            used_bits |= cell(rows, row, column)
    while used_bits >> width:
        width += 1
    whole = min((63 - number_bits) // width, columns)
    spare_bits = 63 - number_bits - whole * width
    for row in range(len(rows)):
        key = 0
        for column in range(whole):
            key = key << width | cell(rows, row, column)
        if whole < columns:
            key = key << spare_bits | cell(rows, row, whole) >> (width - spare_bits)
        keys[row] = key << number_bits | row
    return whole


@kernel
def _break_ties(rows: np.ndarray, start: int, stop: int, number_bits: int, keys: np.ndarray, spare: np.ndarray) -> None:
    """Turn sorted keys into row numbers, ordering equal keys by columns `start` to `stop`."""
    low, number_mask = plain_int(0), (1 << number_bits) - 1
    while low < len(keys):
        high, key = low, keys[low] >> number_bits
        while high < len(keys) and keys[high] >> number_bits == key:
            keys[high] &= number_mask
            if start < stop and high + _ROWS_AHEAD < len(keys):
                prefetch(rows, (keys[high + _ROWS_AHEAD] & number_mask) * rows.shape[1] + start)
            high += 1
        if high - low > 1 and start < stop:
            _merge_sort(rows, start, stop, keys, low, high, spare)
        low = high


@step
def _merge_sort(
    rows: np.ndarray, start: int, stop: int, order: np.ndarray, low: int, high: int, spare: np.ndarray
) -> None:
    for position in range(low + 1, high):
        row, floor = order[position], position - (position - low) % _INSERTION_SORT_ROWS
        while position > floor and _precedes(rows, row, order[position - 1], start, stop):
            order[position] = order[position - 1]
            position -= 1
        order[position] = row
    size = _INSERTION_SORT_ROWS
    while low + size < high:
        for middle in range(low + size, high, 2 * size):
            if _precedes(rows, order[middle], order[middle - 1], start, stop):
                for position in range(size):
                    spare[position] = order[middle - size + position]
                left, right, end = 0, middle, min(middle + size, high)
                while left < size:
                    if right < end and _precedes(rows, order[right], spare[left], start, stop):
                        order[left + right - size] = order[right]
                        right += 1
                    else:
                        order[left + right - size] = spare[left]
                        left += 1
        size *= 2


@kernel
def _gather(rows: np.ndarray, order: np.ndarray, key_columns: int, add_counts: bool, result: np.ndarray) -> int:
    count, previous, columns = 0, 0, rows.shape[1]
    for position, row in enumerate(order):
        coming = order[min(position + _ROWS_AHEAD, len(order) - 1)] * columns
        prefetch(rows, coming)
        prefetch(rows, coming + columns // 2)
        prefetch(rows, coming + columns - 1)
        if add_counts and count and _first_difference(rows, row, previous, 0, key_columns) == key_columns:
            result[count - 1, columns - 1] += rows[row, columns - 1]
        else:
            for column in range(columns):
                result[np.uint64(count), np.uint64(column)] = cell(rows, row, column)
            count += 1
        previous = row
    return count


@kernel
def _count_shared(rows: np.ndarray, key_columns: int, shared: np.ndarray) -> None:
    for row in range(1, len(rows)):
        shared[row] = _first_difference(rows, row, row - 1, 0, key_columns)

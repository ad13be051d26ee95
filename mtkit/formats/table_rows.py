"""Phrase pairs and rules as rows of an int32 matrix, from which `table_writer` makes lines."""

from typing import NamedTuple

import numpy as np

from mtkit.arrays.instructions import binary_exponent, plain_int
from mtkit.arrays.kernels import inlined

BITS_IN_A_COLUMN = 31
LONGEST_PHRASE = BITS_IN_A_COLUMN


class Shape(NamedTuple):
    """A phrase is word ids, padded with `end`. An alignment is a bit mask of source positions for each target word."""

    source_width: int
    target_width: int
    masks_in_a_column: int
    link_columns: int
    end: int  # The id of what closes a phrase in the table. It also stands for NULL, the partner of an unlinked word.


def shape_of(source_width: int, target_width: int, end: int) -> Shape:
    masks_in_a_column = BITS_IN_A_COLUMN // source_width
    return Shape(source_width, target_width, masks_in_a_column, -(-target_width // masks_in_a_column), end)


@inlined
def phrase_length(rows: np.ndarray, row: int, first_column: int, width: int, end: int) -> int:
    length = 0
    for column in range(first_column, first_column + width):
        length += rows[np.uint64(row), np.uint64(column)] != end
    return length


@inlined
def pack_links(shape: Shape, masks: np.ndarray, length: int, rows: np.ndarray, row: int, first_column: int) -> None:
    target = 0
    for column in range(first_column, first_column + shape.link_columns):
        packed = 0
        for slot in range(min(shape.masks_in_a_column, length - target)):
            packed |= masks[target] << slot * shape.source_width
            target += 1
        rows[row, column] = packed


@inlined
def unpack_links(shape: Shape, rows: np.ndarray, row: int, first_column: int, masks: np.ndarray) -> None:
    target = 0
    for column in range(first_column, first_column + shape.link_columns):
        packed = plain_int(rows[np.uint64(row), np.uint64(column)])
        for _ in range(min(shape.masks_in_a_column, shape.target_width - target)):
            masks[np.uint64(target)] = packed & (1 << shape.source_width) - 1
            packed >>= shape.source_width
            target += 1


@inlined
def lowest_bit(mask: int) -> int:
    """The position of the lowest bit set in a mask that is not 0."""
    return binary_exponent(float(mask & -mask))

"""Writing the lines of Moses' phrase, rule and reordering tables.

    source ||| target ||| scores ||| links ||| counts ||| |||
    source ||| target ||| scores

Rows begin with the source phrase and the target phrase. The word `Shape.end` is spelt with the bars that follow it.
"""

import numpy as np

from mtkit.arrays.formatting import (
    BAR,
    MINUS,
    NEWLINE,
    NUMBER_BYTES,
    SPACE,
    NumberStyle,
    Spellings,
    number_style,
    put_byte,
    put_integer,
    put_number,
    put_word,
    text_buffer,
)
from mtkit.arrays.instructions import plain_int
from mtkit.arrays.kernels import inlined, kernel, step
from mtkit.formats.table_rows import Shape, lowest_bit, phrase_length, unpack_links

PHRASE_END = "|||"
RULE_END = "[X] |||"
GAP = "[X][X]"
DIGITS = 6
_LINK_BYTES = len("30-30 ")
_PUNCTUATION_BYTES = 2 * len(RULE_END) + 4 * len(" ||| ")


def format_entries(
    spellings: Spellings,
    shape: Shape,
    rows: np.ndarray,
    link_column: int,
    links_by_source: bool,
    scores: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    """Moses lists a phrase pair's links by target word, and a rule's by source word."""
    link_bytes = _LINK_BYTES * shape.source_width * shape.target_width
    text = _buffer(spellings, shape, rows, link_bytes + NUMBER_BYTES * (scores.shape[1] + counts.shape[1]))
    style, masks = number_style(DIGITS), np.empty(shape.target_width, np.int64)
    return text[: _put_lines(text, spellings, style, shape, rows, link_column, links_by_source, scores, counts, masks)]


def format_reordering(spellings: Spellings, shape: Shape, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
    text = _buffer(spellings, shape, rows, NUMBER_BYTES * scores.shape[1])
    style, no_counts, no_masks = number_style(DIGITS), np.empty((0, 0)), np.empty(0, np.int64)
    return text[: _put_lines(text, spellings, style, shape, rows, 0, False, scores, no_counts, no_masks)]


def _buffer(spellings: Spellings, shape: Shape, rows: np.ndarray, other_bytes: int) -> np.ndarray:
    return text_buffer(spellings, rows, shape.source_width + shape.target_width, _PUNCTUATION_BYTES + other_bytes)


@kernel
def _put_lines(
    text: np.ndarray,
    spellings: Spellings,
    style: NumberStyle,
    shape: Shape,
    rows: np.ndarray,
    link_column: int,
    links_by_source: bool,
    scores: np.ndarray,
    counts: np.ndarray,
    masks: np.ndarray,
) -> int:
    position = plain_int(0)
    for row in range(len(rows)):
        position = _put_phrase(text, position, spellings, rows, row, plain_int(0), shape.source_width, shape.end)
        position = _put_phrase(text, position, spellings, rows, row, shape.source_width, shape.target_width, shape.end)
        position = _put_numbers(text, position, scores, row, style)
        if len(counts):
            unpack_links(shape, rows, row, link_column, masks)
            position = _put_links(text, _put_bars(text, position), masks, links_by_source)
            position = _put_numbers(text, _put_bars(text, position), counts, row, style)
            position = _put_bars(text, _put_bars(text, position))
        put_byte(text, position - 1, NEWLINE)
    return position


@step
def _put_phrase(
    text: np.ndarray, position: int, spellings: Spellings, rows: np.ndarray, row: int, first: int, width: int, end: int
) -> int:
    for column in range(first, first + phrase_length(rows, row, first, width, end)):
        position = put_word(text, position, spellings, plain_int(rows[np.uint64(row), np.uint64(column)]))
    return put_word(text, position, spellings, end)


@step
def _put_numbers(text: np.ndarray, position: int, numbers: np.ndarray, row: int, style: NumberStyle) -> int:
    for column in range(numbers.shape[1]):
        position = put_byte(text, put_number(text, position, numbers[np.uint64(row), column], style), SPACE)
    return position


@step
def _put_links(text: np.ndarray, position: int, masks: np.ndarray, by_source: bool) -> int:
    remaining = 0
    for mask in masks:
        remaining |= mask
    while remaining:
        sources = remaining & -remaining if by_source else remaining
        remaining ^= sources
        for target in range(len(masks)):
            mask = masks[target] & sources
            while mask:
                position = put_byte(text, put_integer(text, position, lowest_bit(mask)), MINUS)
                position = put_byte(text, put_integer(text, position, target), SPACE)
                mask &= mask - 1
    return position


@inlined
def _put_bars(text: np.ndarray, position: int) -> int:
    for _ in range(3):
        position = put_byte(text, position, BAR)
    return put_byte(text, position, SPACE)

"""Writing ARPA files, laid out as KenLM requires: tabs between the fields and a blank line before each section."""

from collections.abc import Iterable, Sequence
from typing import IO

import numpy as np

from mtkit.arrays.formatting import (
    NEWLINE,
    NUMBER_BYTES,
    TAB,
    NumberStyle,
    Spellings,
    number_style,
    put_byte,
    put_number,
    put_word,
    text_buffer,
)
from mtkit.arrays.instructions import plain_int
from mtkit.arrays.kernels import kernel

DIGITS = 7


def write_arpa(file: IO[bytes], sizes: Sequence[int], sections: Iterable[Iterable[np.ndarray]]) -> None:
    """Each order has its number of n-grams, and its lines in pieces from `format_ngrams`."""
    file.write(b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % pair for pair in enumerate(sizes, 1)))
    for order, section in enumerate(sections, 1):
        file.write(b"\n\\%d-grams:\n" % order)
        for lines in section:
            file.write(lines.data)
    file.write(b"\n\\end\\\n")


def format_ngrams(spellings: Spellings, ngrams: np.ndarray, backoffs: np.ndarray) -> np.ndarray:
    """A row of `ngrams` is the words, last first, then the bits of a float32 log10 probability.

    `backoffs` are float32, and empty for the highest order.
    """
    text = text_buffer(spellings, ngrams, ngrams.shape[1] - 1, 2 * NUMBER_BYTES)
    return text[: _put_ngrams(text, spellings, number_style(DIGITS), ngrams, ngrams.view(np.float32), backoffs)]


@kernel
def _put_ngrams(
    text: np.ndarray,
    spellings: Spellings,
    style: NumberStyle,
    words: np.ndarray,
    numbers: np.ndarray,
    backoffs: np.ndarray,
) -> int:
    position, order = plain_int(0), words.shape[1] - 1
    for row in range(len(words)):
        position = put_byte(text, put_number(text, position, np.float64(numbers[row, order]), style), TAB)
        for column in range(order - 1, -1, -1):
            position = put_word(text, position, spellings, words[row, column])
        position -= 1  # the last word's space
        if len(backoffs):
            position = put_number(text, put_byte(text, position, TAB), np.float64(backoffs[row]), style)
        position = put_byte(text, position, NEWLINE)
    return position

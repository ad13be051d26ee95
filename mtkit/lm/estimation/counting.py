"""From text to the n-grams of every order, with their counts.

Each word of the text gives one row: the words before it, nearest first, then the word itself and a count.
`<s>` fills a context that reaches past the start of its sentence. With the rows sorted, those that share
a context of any length are adjacent. So a block that has all the rows for some previous words also has every
n-gram whose last word but one is among them, with its whole context, its left extensions and its suffixes.
"""

from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import kernel
from mtkit.arrays.rows import shared_columns
from mtkit.arrays.sorting import RowFormat
from mtkit.arrays.vocabulary import EncodedText

SYMBOLS = ("<unk>", "<s>", "</s>")  # They take the first ids; the text's own words follow.
UNKNOWN, BEGIN, END = range(len(SYMBOLS))


class Ngrams(NamedTuple):
    """A block's n-grams of one order above the first. Those of one context are adjacent."""

    rows: np.ndarray  # a row of the block that holds each
    contexts: np.ndarray  # counted from 0
    suffixes: np.ndarray  # what remains without the first word: an index into the order below, or a word
    counts: np.ndarray
    # Kneser-Ney's counts: the distinct words seen before it, unless it has the highest order or starts with <s>.
    adjusted_counts: np.ndarray
    is_real: np.ndarray  # false if it starts with more than one <s>


def row_format(order: int) -> RowFormat:
    return RowFormat(columns=order + 1, key_columns=order, group_columns=1, add_counts=True)


def text_rows(text: EncodedText, order: int) -> np.ndarray:
    rows = np.empty((len(text.words) + len(text.starts) - 1, order + 1), np.int32)
    _fill_rows(text, rows)
    return rows


def find_ngrams(rows: np.ndarray, vocabulary_size: int) -> list[Ngrams]:
    """The n-grams in a block of sorted rows, from the bigrams up."""
    highest = rows.shape[1] - 1
    shared = shared_columns(rows, highest - 1)
    ngram_of_row = rows[:, highest - 1].copy()
    orders: list[Ngrams] = []
    for order in range(2, highest + 1):
        found = Ngrams._make([*np.empty((5, len(rows)), np.int64), np.empty(len(rows), np.bool_)])
        size = _number_ngrams(rows, shared, order, np.full(vocabulary_size, -1, np.int32), ngram_of_row, found)
        orders.append(Ngrams._make(field[:size] for field in found))
        if order > 2:
            _count_left_extensions(orders[-1], orders[-2].adjusted_counts)
    return orders


@kernel
def _fill_rows(text: EncodedText, rows: np.ndarray) -> None:
    row, order = 0, rows.shape[1] - 1
    for line in range(len(text.starts) - 1):
        start, end = text.starts[line], text.starts[line + 1]
        for position in range(start, end + 1):
            for column in range(order - 1):
                earlier = position - 1 - column
                rows[row, column] = text.words[earlier] + len(SYMBOLS) if earlier >= start else BEGIN
            rows[row, order - 1] = text.words[position] + len(SYMBOLS) if position < end else END
            rows[row, order] = 1
            row += 1


@kernel
def _number_ngrams(
    rows: np.ndarray, shared: np.ndarray, order: int, latest: np.ndarray, ngram_of_row: np.ndarray, found: Ngrams
) -> int:
    """`ngram_of_row` comes in for the order below and leaves for this one. `latest` is each word's newest n-gram."""
    highest = rows.shape[1] - 1
    size, context, first_of_context = 0, -1, 0
    for row in range(len(rows)):
        if shared[row] < order - 1:
            context, first_of_context = context + 1, size
        word, count = rows[row, highest - 1], rows[row, highest]
        if latest[word] < first_of_context:
            found.rows[size], found.contexts[size], found.suffixes[size] = row, context, ngram_of_row[row]
            found.counts[size] = found.adjusted_counts[size] = 0
            found.is_real[size] = order == 2 or rows[row, order - 3] != BEGIN
            latest[word] = size
            size += 1
        ngram = ngram_of_row[row] = latest[word]
        found.counts[ngram] += count
        if order == highest or rows[row, order - 2] == BEGIN:
            found.adjusted_counts[ngram] += count
    return size


@kernel
def _count_left_extensions(longer: Ngrams, adjusted_counts: np.ndarray) -> None:
    for ngram in range(len(longer.suffixes)):
        adjusted_counts[longer.suffixes[ngram]] += longer.is_real[ngram]

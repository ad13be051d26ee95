"""From counts to log10 probabilities and backoff weights, by the formulas in `smoothing`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import kernel
from mtkit.lm.estimation.counting import BEGIN, SYMBOLS, Ngrams, find_ngrams
from mtkit.lm.estimation.smoothing import Smoothing

SMALLEST_PROBABILITY = 1e-99  # ARPA files write log10(0) as -99.


class Estimator(NamedTuple):
    """The settings, each with an entry for every order."""

    smoothings: Sequence[Smoothing]
    prune: Sequence[int]  # An n-gram seen no more often than this is dropped, and gives up all its count.
    uses_adjusted_counts: bool


class Estimates(NamedTuple):
    """One order's share of a block. Floats are stored as the bits of a float32."""

    ngrams: np.ndarray  # the words, last first, and the log10 probability
    backoffs: np.ndarray  # one column: the log10 backoff weight of each context that is not pruned, in sorted order


def estimate_unigrams(estimator: Estimator, counts: np.ndarray, adjusted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability of every word, and the rows that `Estimates.ngrams` would have."""
    is_kept = counts > estimator.prune[0]
    is_kept[: len(SYMBOLS)] = True
    used = adjusted if estimator.uses_adjusted_counts else counts
    own = estimator.smoothings[0].kept(used) * is_kept / used.sum()
    probabilities = own + max(1 - own.sum(), 0) / (is_kept.sum() - 1)  # <s> is never predicted.
    probabilities[BEGIN] = 1
    words = np.flatnonzero(is_kept).astype(np.int32)
    return probabilities, np.column_stack([words, _log10_bits(probabilities[words])])


def estimate_block(estimator: Estimator, unigram_probabilities: np.ndarray, rows: np.ndarray) -> Iterator[Estimates]:
    """From the bigrams up."""
    probabilities = unigram_probabilities
    for order, ngrams in enumerate(find_ngrams(rows, len(unigram_probabilities)), 2):
        used = ngrams.adjusted_counts if estimator.uses_adjusted_counts else ngrams.counts
        is_kept = ngrams.is_real & (ngrams.counts > estimator.prune[order - 1])
        lower, probabilities = probabilities, estimator.smoothings[order - 1].kept(used) * is_kept
        backoffs = np.empty(len(used))
        contexts = _interpolate(ngrams, used, lower, estimator.prune[order - 2], probabilities, backoffs)
        table = np.empty((np.count_nonzero(is_kept), order + 1), np.int32)
        _fill_table(rows, ngrams.rows, is_kept, _log10_bits(probabilities), table)
        yield Estimates(table, _log10_bits(backoffs[:contexts]).reshape(-1, 1))


def _log10_bits(probabilities: np.ndarray) -> np.ndarray:
    return np.log10(np.clip(probabilities, SMALLEST_PROBABILITY, 1)).astype(np.float32).view(np.int32)


@kernel
def _interpolate(
    ngrams: Ngrams,
    counts: np.ndarray,
    lower: np.ndarray,
    context_prune: int,
    probabilities: np.ndarray,
    backoffs: np.ndarray,
) -> int:
    """`probabilities` come in as kept counts. Returns the number of contexts that were given a backoff weight."""
    start = contexts = 0
    while start < len(counts):
        stop, total, kept, occurrences = start, 0, 0.0, 0
        while stop < len(counts) and ngrams.contexts[stop] == ngrams.contexts[start]:
            total += counts[stop]
            kept += probabilities[stop]
            occurrences += ngrams.counts[stop]
            stop += 1
        backoff = 1 - kept / total
        for ngram in range(start, stop):
            probabilities[ngram] = probabilities[ngram] / total + backoff * lower[ngrams.suffixes[ngram]]
        if ngrams.is_real[start] and occurrences > context_prune:
            backoffs[contexts] = backoff
            contexts += 1
        start = stop
    return contexts


@kernel
def _fill_table(
    rows: np.ndarray, ngram_rows: np.ndarray, is_kept: np.ndarray, log_probabilities: np.ndarray, table: np.ndarray
) -> None:
    size, order = 0, table.shape[1] - 1
    for ngram in range(len(ngram_rows)):
        if is_kept[ngram]:
            table[size, 0] = rows[ngram_rows[ngram], rows.shape[1] - 2]
            for column in range(1, order):
                table[size, column] = rows[ngram_rows[ngram], column - 1]
            table[size, order] = log_probabilities[ngram]
            size += 1

"""BLEU's sufficient statistics over word ids, and BLEU from their sum, both as sacreBLEU has them.

A row of counts is: hypothesis length, closest reference length, clipped matches of each order, n-grams of each order.
"""

import math

import numpy as np

from mtkit.arrays.kernels import inlined, kernel, step
from mtkit.arrays.vocabulary import EncodedText

ORDER = 4
LENGTH, REFERENCE_LENGTH, MATCHES, NGRAMS = 0, 1, 2, 2 + ORDER
COUNTS = 2 + 2 * ORDER


@kernel
def count_ngrams(
    hypotheses: EncodedText, sentences: np.ndarray, references: EncodedText, per_sentence: int, counts: np.ndarray
) -> None:
    """Fill the zeroed row of `counts` of each hypothesis. A sentence's `per_sentence` references are adjacent."""
    for row in range(len(sentences)):
        start, end = hypotheses.starts[row], hypotheses.starts[row + 1]
        first = sentences[row] * per_sentence
        counts[row, LENGTH] = end - start
        counts[row, REFERENCE_LENGTH] = _closest_length(references, first, first + per_sentence, end - start)
        for position in range(start, end):
            for order in range(1, min(ORDER, end - position) + 1):
                counts[row, NGRAMS + order - 1] += 1
            for order in range(1, min(ORDER, end - position) + 1):
                allowed = 0
                for reference in range(first, first + per_sentence):
                    low, high = references.starts[reference], references.starts[reference + 1]
                    allowed = max(allowed, _occurrences(hypotheses.words, position, order, references.words, low, high))
                if allowed == 0:
                    break
                # Clipping: only the first `allowed` occurrences of an n-gram match.
                earlier = _occurrences(hypotheses.words, position, order, hypotheses.words, start, position + order - 1)
                counts[row, MATCHES + order - 1] += earlier < allowed


@step
def _occurrences(words: np.ndarray, position: int, order: int, text: np.ndarray, start: int, end: int) -> int:
    """How often `words[position:position + order]` lies inside `text[start:end]`."""
    found = 0
    for candidate in range(start, end - order + 1):
        matched = 0
        while matched < order and text[candidate + matched] == words[position + matched]:
            matched += 1
        found += matched == order
    return found


@step
def _closest_length(references: EncodedText, first: int, last: int, length: int) -> int:
    closest = references.starts[first + 1] - references.starts[first]
    for reference in range(first + 1, last):
        other = references.starts[reference + 1] - references.starts[reference]
        margin = abs(closest - length) - abs(other - length)
        if margin > 0 or (margin == 0 and other < closest):
            closest = other
    return closest


@inlined
def bleu_of(totals: np.ndarray) -> float:
    """From 0 to 1. Each order without a match gets half the matches of the last such, starting from a half."""
    if totals[MATCHES] == 0 or totals[NGRAMS + ORDER - 1] == 0:
        return 0.0
    matches = ngrams = stand_in = 1.0
    for order in range(ORDER):
        if totals[MATCHES + order] == 0:
            stand_in /= 2
            matches *= stand_in
        else:
            matches *= totals[MATCHES + order]
        ngrams *= totals[NGRAMS + order]
    shortfall = 1 - totals[REFERENCE_LENGTH] / totals[LENGTH]
    return math.sqrt(math.sqrt(matches / ngrams)) * (math.exp(shortfall) if shortfall < 0 else 1.0)


@kernel
def corpus_bleu(totals: np.ndarray) -> float:
    return bleu_of(totals)

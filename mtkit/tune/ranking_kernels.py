"""Candidate translations as flat arrays, and which of them a weight vector prefers."""

from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import inlined, kernel
from mtkit.tune.bleu_kernels import COUNTS, bleu_of


class Candidates(NamedTuple):
    """Those of sentence `s` are numbered from `starts[s]` up to `starts[s + 1]`."""

    starts: np.ndarray  # int64
    features: np.ndarray  # float32 (tuned features, candidates), so that scoring vectorises across candidates
    fixed_scores: np.ndarray  # float64: what the features that are not tuned add to each model score
    counts: np.ndarray  # int32 (candidates, COUNTS): BLEU statistics


@kernel
def add_weighted_features(candidates: Candidates, weights: np.ndarray, scores: np.ndarray) -> None:
    block = 2048  # scores that stay in the first-level cache while every feature is added to them
    for start in range(0, len(scores), block):
        add_scores(candidates, weights, start, min(start + block, len(scores)), scores)


@inlined
def add_scores(candidates: Candidates, weights: np.ndarray, start: int, end: int, scores: np.ndarray) -> None:
    for feature in range(len(weights)):
        weight = weights[feature]
        if weight != 0:
            # Unsigned, since Numba's test for a negative index would stop the loop from vectorising.
            for candidate in range(np.uint64(start), np.uint64(end)):
                scores[candidate] += weight * candidates.features[feature, candidate]


@inlined
def first_best(scores: np.ndarray, start: int, end: int) -> int:
    best, best_score = start, scores[start]
    for candidate in range(start + 1, end):
        if scores[np.uint64(candidate)] > best_score:
            best, best_score = candidate, scores[candidate]
    return best


@kernel
def bleu_of_best(candidates: Candidates, scores: np.ndarray, totals: np.ndarray) -> float:
    """The corpus BLEU of each sentence's best candidate, whose counts it adds to the zeroed `totals`."""
    for sentence in range(len(candidates.starts) - 1):
        best = first_best(scores, candidates.starts[sentence], candidates.starts[sentence + 1])
        for column in range(COUNTS):
            totals[column] += candidates.counts[best, column]
    return bleu_of(totals)

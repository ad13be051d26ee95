"""What a weight vector is worth on a fixed set of candidates."""

from typing import NamedTuple

import numpy as np

from mtkit.tune.bleu_kernels import COUNTS
from mtkit.tune.ranking_kernels import Candidates, add_weighted_features, bleu_of_best


class Ranking(NamedTuple):
    weights: np.ndarray
    scores: np.ndarray  # the model score of every candidate
    bleu: float  # from 0 to 1, of the candidates that come first


def rank(candidates: Candidates, weights: np.ndarray) -> Ranking:
    scores = candidates.fixed_scores.copy()
    add_weighted_features(candidates, weights, scores)
    return Ranking(weights, scores, bleu_of_best(candidates, scores, np.zeros(COUNTS)))

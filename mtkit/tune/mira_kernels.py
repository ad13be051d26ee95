"""One pass of batch k-best MIRA (Cherry and Foster 2012, algorithm 1)."""

from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import kernel, step
from mtkit.tune.bleu_kernels import COUNTS, REFERENCE_LENGTH, bleu_of
from mtkit.tune.ranking_kernels import Candidates, add_scores, first_best

BACKGROUND_DECAY = 0.999


class Learner(NamedTuple):
    weights: np.ndarray
    weight_sums: np.ndarray  # over every sentence visited, for the average
    background: np.ndarray  # (COUNTS,): decayed counts of recent translations, the corpus that a sentence is scored in
    totals: np.ndarray  # (COUNTS,) of working space
    scores: np.ndarray  # (candidates,) of working space
    gains: np.ndarray  # (candidates,) of working space


@kernel
def learn_from_sentences(candidates: Candidates, sentences: np.ndarray, largest_step: float, learner: Learner) -> None:
    for sentence in sentences:
        start, end = candidates.starts[sentence], candidates.starts[sentence + 1]
        for candidate in range(start, end):
            learner.scores[candidate] = candidates.fixed_scores[candidate]
            learner.gains[candidate] = _gain(candidates, candidate, learner)
        add_scores(candidates, learner.weights, start, end, learner.scores)
        hope, fear = _hope_and_fear(learner, start, end)
        _separate(candidates, hope, fear, largest_step, learner)
        for feature in range(len(learner.weights)):
            learner.weight_sums[feature] += learner.weights[feature]
        # The model's own choice, not the hope: the brevity penalty then presses only when the output is short.
        chosen = first_best(learner.scores, start, end)
        for column in range(COUNTS):
            learner.background[column] *= BACKGROUND_DECAY
            learner.background[column] += candidates.counts[chosen, column]


@step
def _gain(candidates: Candidates, candidate: int, learner: Learner) -> float:
    """BLEU of the background plus this candidate, times their length, so that a word is worth the same at any size."""
    for column in range(COUNTS):
        learner.totals[column] = learner.background[column] + candidates.counts[np.uint64(candidate), column]
    return bleu_of(learner.totals) * (learner.background[REFERENCE_LENGTH] + 1)


@step
def _hope_and_fear(learner: Learner, start: int, end: int) -> tuple[int, int]:
    """The candidates with a high model score and, respectively, a high and a low gain."""
    hope = fear = start
    highest_hope = highest_fear = -np.inf
    for candidate in range(start, end):
        score, gain = learner.scores[np.uint64(candidate)], learner.gains[np.uint64(candidate)]
        if score + gain > highest_hope:
            hope, highest_hope = candidate, score + gain
        if score - gain > highest_fear:
            fear, highest_fear = candidate, score - gain
    return hope, fear


@step
def _separate(candidates: Candidates, hope: int, fear: int, largest_step: float, learner: Learner) -> None:
    """Move the weights just far enough that the hope leads the fear by as much in score as in gain."""
    loss = (learner.gains[hope] - learner.gains[fear]) - (learner.scores[hope] - learner.scores[fear])
    squared_distance = 0.0
    for feature in range(len(learner.weights)):
        difference = candidates.features[feature, hope] - candidates.features[feature, fear]
        squared_distance += difference * difference
    if loss > 0 and squared_distance > 0:
        size = min(largest_step, loss / squared_distance)
        for feature in range(len(learner.weights)):
            learner.weights[feature] += size * (candidates.features[feature, hope] - candidates.features[feature, fear])

"""Batch k-best MIRA (Cherry and Foster 2012). Its cost grows only in proportion to the number of features."""

import numpy as np

from mtkit.tune.bleu_kernels import COUNTS
from mtkit.tune.mira_kernels import Learner, learn_from_sentences
from mtkit.tune.ranking import Ranking, rank
from mtkit.tune.ranking_kernels import Candidates, bleu_of_best
from mtkit.tune.settings import OptimizerSettings

EPOCHS = 30
LARGEST_STEP = 0.002  # The paper's C. Its 0.01 fitted the tuning sentences better, and others worse.


def mira(candidates: Candidates, initial: np.ndarray, settings: OptimizerSettings, rng: np.random.Generator) -> Ranking:
    """The best of `initial` and the averaged weights after each epoch."""
    best = rank(candidates, initial)
    sentences, size = len(candidates.starts) - 1, len(best.scores)
    background = np.zeros(COUNTS)
    bleu_of_best(candidates, best.scores, background)
    learner = Learner(
        initial.copy(), np.zeros_like(initial), background, np.empty(COUNTS), np.empty(size), np.empty(size)
    )
    for epoch in range(1, EPOCHS + 1):
        learn_from_sentences(candidates, rng.permutation(sentences), LARGEST_STEP, learner)
        averaged = rank(candidates, learner.weight_sums / (epoch * sentences))
        best = averaged if averaged.bleu > best.bleu else best
    return best

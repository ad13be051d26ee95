"""From named weights and a pool of candidates to better named weights."""

from typing import NamedTuple

import numpy as np

from mtkit.decoding import UNKNOWN_WORD_PENALTY, Features
from mtkit.formats.weights import Values
from mtkit.tune.mert import mert
from mtkit.tune.mira import mira
from mtkit.tune.pool import CandidatePool
from mtkit.tune.ranking import rank
from mtkit.tune.ranking_kernels import Candidates
from mtkit.tune.settings import OptimizerSettings

OPTIMIZERS = {"mert": mert, "mira": mira}


class Optimum(NamedTuple):
    weights: Values
    initial_bleu: float  # both on the pool, from 0 to 100
    bleu: float


def optimize(pool: CandidatePool, initial: Features, settings: OptimizerSettings, rng: np.random.Generator) -> Optimum:
    """Never worse on the pool than `initial`. A feature that tells no two candidates apart keeps its weight."""
    weights = pool.layout.matrix([initial])[0]
    lists = pool.merged()
    tuned = lists.features.any(axis=1)
    tuned[pool.layout.columns.get(UNKNOWN_WORD_PENALTY, range(0))] = False
    candidates = Candidates(lists.starts, lists.features[tuned], weights[~tuned] @ lists.features[~tuned], lists.counts)
    best = start = rank(candidates, weights[tuned])
    if tuned.any():
        best = OPTIMIZERS[settings.method](candidates, start.weights, settings, rng)
    weights[tuned] = best.weights
    return Optimum(pool.layout.named(weights), 100 * start.bleu, 100 * best.bleu)

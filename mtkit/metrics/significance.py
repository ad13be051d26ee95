"""Whether a difference in score could be chance: tests that resample the counts of the segments."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtkit.metrics.metric import Metric

DRAWS_AT_ONCE = 1 << 21


class Estimate(NamedTuple):
    score: float
    low: float  # the bounds of a 95% confidence interval
    high: float
    p_value: float | None  # of the difference from the first system, in either direction
    mean: float  # of the resampled scores


def estimate(
    metric: Metric, counts: Sequence[np.ndarray], samples: int, seed: int, randomize: bool = False
) -> list[Estimate]:
    """`counts` holds a (segments, statistics) array for each system.

    The intervals come from test sets drawn with replacement (Koehn 2004), the same ones for every system. So do the
    p-values, unless `randomize` asks for approximate randomisation (Riezler and Maxwell 2005). The bootstrap's
    p-values are sacreBLEU's, and too low: they centre the differences' sizes, and not the differences.
    """
    scores = [metric.score(system.sum(axis=0).tolist()).value for system in counts]
    resampled = [metric.values(_weighted_sums(system, _multiplicities, samples, seed)) for system in counts]
    estimates, tail = [], samples // 40
    for number, score in enumerate(scores):
        if randomize and number:
            by_chance = _swapped_differences(metric, counts[0], counts[number], samples, seed)
        else:
            # Moved to a mean of zero, the resampled differences stand for those of two equally good systems.
            differences = np.abs(resampled[number] - resampled[0])
            by_chance = differences - differences.mean()
        p_value = float((1 + np.sum(by_chance >= abs(score - scores[0]) - 1e-9)) / (1 + samples))
        ordered = np.sort(resampled[number]).tolist()
        estimates.append(
            Estimate(score, ordered[tail], ordered[-1 - tail], p_value if number else None, sum(ordered) / samples))
    return estimates


def _swapped_differences(metric: Metric, first: np.ndarray, second: np.ndarray, samples: int, seed: int) -> np.ndarray:
    """The differences in score after the two systems have swapped a random half of their translations."""
    swapped = _weighted_sums(second - first, _coin_flips, samples, seed)
    return np.abs(metric.values(first.sum(axis=0) + swapped) - metric.values(second.sum(axis=0) - swapped))


def _weighted_sums(
    counts: np.ndarray, draw: Callable[[np.random.Generator, int, int], np.ndarray], samples: int, seed: int
) -> np.ndarray:
    random, segments = np.random.default_rng(seed), len(counts)
    return np.concatenate([draw(random, size, segments) @ counts for size in _chunks(samples, segments)])


def _multiplicities(random: np.random.Generator, samples: int, segments: int) -> np.ndarray:
    drawn = random.integers(segments, size=(samples, segments))
    return np.array([np.bincount(row, minlength=segments) for row in drawn], float)


def _coin_flips(random: np.random.Generator, samples: int, segments: int) -> np.ndarray:
    return random.integers(2, size=(samples, segments)).astype(float)


def _chunks(samples: int, segments: int) -> Iterator[int]:
    size = max(1, DRAWS_AT_ONCE // segments)
    return (min(size, samples - start) for start in range(0, samples, size))

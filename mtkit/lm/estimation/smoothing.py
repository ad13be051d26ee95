"""How much of its count an n-gram keeps. What a context's n-grams give up is shared out by the order below:

    p(w | h) = kept(h w) / total(h) + backoff(h) * p(w | h without its first word)
    backoff(h) = 1 - sum over w of kept(h w) / total(h)

Below the unigrams lies the uniform distribution.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtkit.streams import UsageError, warn

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
LARGEST_COUNT_USED = 4


class Smoothing(NamedTuple):
    """One order's rule: kept = weight * (count - discount)."""

    weight: float
    discounts: Sequence[float]  # for the counts 1, 2, and 3 or more

    def kept(self, counts: np.ndarray) -> np.ndarray:
        return self.weight * (counts - np.take([0.0, *self.discounts], counts, mode="clip"))


def counts_of_counts(counts: np.ndarray) -> np.ndarray:
    return np.array([np.count_nonzero(counts == count) for count in range(1, LARGEST_COUNT_USED + 1)])


def kneser_ney(counts_of_counts_by_order: np.ndarray) -> list[Smoothing]:
    """Modified Kneser-Ney smoothing, with Chen and Goodman's (1998) estimate of each order's three discounts."""
    estimates = [_estimate_discounts(row) for row in counts_of_counts_by_order.tolist()]
    if failed := [str(order) for order, discounts in enumerate(estimates, 1) if discounts is None]:
        warn(
            f"too little text or too few distinct words to estimate the discounts of order {', '.join(failed)}; "
            f"using the fallback discounts {', '.join(f'{discount:g}' for discount in FALLBACK_DISCOUNTS)}"
        )
    return [Smoothing(1.0, discounts or FALLBACK_DISCOUNTS) for discounts in estimates]


def _estimate_discounts(n: Sequence[int]) -> list[float] | None:
    """D(k) = k - (k + 1) Y n(k + 1) / n(k), where Y = n(1) / (n(1) + 2 n(2)) and n(k) n-grams have count k."""
    if not all(n[:3]):
        return None
    y = n[0] / (n[0] + 2 * n[1])
    discounts = [k - (k + 1) * y * n[k] / n[k - 1] for k in (1, 2, 3)]
    return discounts if min(discounts) > 0 else None


def fixed_weights(weights: Sequence[float] | None, order: int) -> list[Smoothing]:
    """Linear interpolation of relative frequencies. `weights` run from the highest order down to the unigrams."""
    if weights is None:
        weights = [0.5**step for step in range(1, order)] + [0.99 * 0.5 ** (order - 1)]
    if len(weights) != order or min(weights) <= 0 or math.fsum(weights) > 1 + 1e-9:
        raise UsageError(
            f"order {order} needs {order} interpolation weights, highest order first, "
            "each above 0 and together at most 1"
        )
    uniform = max(1 - math.fsum(weights), 0)
    # The recursion wants each weight as a share of itself and all those below it.
    shares = [weight / (uniform + math.fsum(weights[index:])) for index, weight in enumerate(weights)]
    return [Smoothing(share, (0.0, 0.0, 0.0)) for share in reversed(shares)]

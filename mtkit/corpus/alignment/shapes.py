"""The shapes that a group may have: how many sentences it takes from each side, and how likely that is beforehand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MOST_IN_A_GROUP = 5  # sentences of each side
PRIOR_GROUPS = 50  # The usual shapes count for this many groups.


class Shapes(NamedTuple):
    """They are numbered 1-1, 1-2 and so on up to `most`-`most`, and then come 1-0 and 0-1."""

    priors: np.ndarray

    @property
    def two_sided(self) -> int:
        return len(self.priors) - 2

    @property
    def most(self) -> int:
        return round(self.two_sided**0.5)

    @property
    def sizes(self) -> np.ndarray:
        """(shapes, 2)."""
        return np.concatenate([np.argwhere(np.ones((self.most, self.most))) + 1, [[1, 0], [0, 1]]])

    def along(self, path: np.ndarray) -> np.ndarray:
        """The shape of each of its groups."""
        by_sizes = np.zeros((self.most + 1, self.most + 1), np.int64)
        by_sizes[tuple(self.sizes.T)] = range(len(self.priors))
        return by_sizes[tuple(np.diff(path, axis=0).T)]

    def refitted(self, paths: Sequence[np.ndarray]) -> "Shapes":
        """A run of sentences that only one side has counts once."""
        counts = PRIOR_GROUPS * self.priors
        for shapes in map(self.along, paths):
            outside_passages = (shapes < self.two_sided) | (shapes != np.roll(shapes, 1))
            counts = counts + np.bincount(shapes[outside_passages], minlength=len(counts))
        return Shapes(counts / counts.sum())


UP_TO_TWO = Shapes(np.array([0.89, 0.032, 0.032, 0.006, 0.02, 0.02]))
# Each further sentence makes a group about five times rarer.
_BY_SIZE = 0.2 ** np.add(*np.indices((MOST_IN_A_GROUP, MOST_IN_A_GROUP))).ravel() / 5
WIDE = Shapes(np.array([0.85, *_BY_SIZE[1:], 0.02, 0.02]))

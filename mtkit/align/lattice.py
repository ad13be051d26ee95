"""A chunk of sentence pairs as one direction of the model sees it, and the moves between it and the table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtkit.align.corpus import Pairs
from mtkit.arrays.kernels import kernel

# Counts are fixed-point integers, so their sums do not depend on the order in which threads add to them.
ONE_COUNT = float(1 << 32)
NEGLIGIBLE = 0.01  # of the product of two uniform posteriors


class Lattice(NamedTuple):
    """Each *emitted* word comes from one *given* word, or from none. In the forward direction the source is given.

    A position model receives in `cells` and `null` how well each choice explains the emitted word, as p(word | choice)
    over p(word). It replaces them by the posterior probability of each choice.
    """

    given: np.ndarray  # int32: each given word's rank by frequency, 0 for the commonest
    given_starts: np.ndarray  # int64, one for each pair and one more
    emitted_starts: np.ndarray  # int64, likewise
    cell_starts: np.ndarray  # int64, likewise
    cells: np.ndarray  # float32: for each pair a matrix of (emitted, given)
    null: np.ndarray  # float32, one for each emitted word
    log_ratios: np.ndarray  # float64, to fill in for each pair: ln p(emitted | given) - ln p(emitted)

    def matrices(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Views of each pair's `cells` and `null`, for models written with NumPy. A skipped pair has empty ones."""
        for pair, width in enumerate(np.diff(self.given_starts)):
            null = self.null[self.emitted_starts[pair] : self.emitted_starts[pair + 1]]
            yield self.cells[self.cell_starts[pair] : self.cell_starts[pair + 1]].reshape(len(null), width), null


@kernel
def gather(pairs: Pairs, entries: np.ndarray, ratios: np.ndarray, forward: np.ndarray, reverse: np.ndarray) -> None:
    """Copy each cell's two ratios from the table; the forward matrix is the transpose of the cells' layout."""
    for pair in range(len(pairs.cell_starts) - 1):
        start = pairs.cell_starts[pair]
        sources = pairs.source.starts[pair + 1] - pairs.source.starts[pair]
        targets = pairs.target.starts[pair + 1] - pairs.target.starts[pair]
        for i in range(sources):
            for j in range(targets):
                cell = np.uint64(start + i * targets + j)
                entry = entries[cell]
                forward[np.uint64(start + j * sources + i)] = ratios[entry, 0]
                reverse[cell] = ratios[entry, 1]


@kernel
def add_counts(
    pairs: Pairs,
    entries: np.ndarray,
    forward: np.ndarray,
    reverse: np.ndarray,
    agree: bool,
    stripe: int,
    stripes: int,
    counts: np.ndarray,
) -> None:
    """Add the posteriors of the source words whose id is `stripe` modulo `stripes`, a power of two.

    The two columns of `counts` take the two directions' posteriors. If they must `agree`, the first takes their
    product (Liang, Taskar and Klein 2006), and the second its square.
    """
    for pair in range(len(pairs.cell_starts) - 1):
        start, first = pairs.cell_starts[pair], pairs.source.starts[pair]
        sources = pairs.source.starts[pair + 1] - first
        targets = pairs.target.starts[pair + 1] - pairs.target.starts[pair]
        least = np.float32(NEGLIGIBLE / (sources * targets))
        for i in range(sources):
            if pairs.source.words[first + i] & (stripes - 1) != stripe:
                continue
            for j in range(targets):
                cell = np.uint64(start + i * targets + j)
                left, right = forward[np.uint64(start + j * sources + i)], reverse[cell]
                if agree:
                    left *= right
                    if left < least:
                        continue
                    right = left * left
                counts[entries[cell], 0] += np.int64(left * ONE_COUNT)
                counts[entries[cell], 1] += np.int64(right * ONE_COUNT)

"""The source word that a target word belongs to, in a sentence pair for training or a phrase pair in the search."""

from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import kernel

_UNSET = -1


class LinkedPairs(NamedTuple):
    """All int64. Links count from the start of each pair."""

    source_starts: np.ndarray  # (pairs)
    target_starts: np.ndarray  # (pairs + 1), when all the targets are laid end to end
    links: np.ndarray  # (links, 2)
    link_spans: np.ndarray  # (pairs, 2): each one's part of `links`


def affiliations(pairs: LinkedPairs) -> np.ndarray:
    """For each target word, twice its source position, plus 1 if it has a link of its own.

    That position is its last link's. A word without links takes the next linked word's, or else the previous one's.
    """
    places = np.full(pairs.target_starts[-1], _UNSET, np.int64)
    _affiliate(pairs, places)
    return places


@kernel
def _affiliate(pairs: LinkedPairs, places: np.ndarray) -> None:
    for pair in range(len(pairs.source_starts)):
        first, stop, start = pairs.target_starts[pair], pairs.target_starts[pair + 1], pairs.source_starts[pair]
        last_linked = _UNSET
        for link in range(pairs.link_spans[pair, 0], pairs.link_spans[pair, 1]):
            word = first + pairs.links[link, 1]
            places[word] = max(places[word], 2 * (start + pairs.links[link, 0]) + 1)
            last_linked = max(last_linked, word)
        borrowed = 2 * start if last_linked == _UNSET else places[last_linked] - 1
        for word in range(stop - 1, first - 1, -1):
            if places[word] == _UNSET:
                places[word] = borrowed
            else:
                borrowed = places[word] - 1

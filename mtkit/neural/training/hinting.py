"""Showing a network the dictionary forms of some of the target's words, beside the source words that they translate.

    two (term) dogs (translation) Vierbeiner (end) play .    ->    zwei Vierbeiner spielen .

It learns to use such a word, in the form that the sentence needs (Dinu et al. 2019, arXiv:1906.01105; Bergmanis and
Pinnis 2021, arXiv:2101.10035). The hints are drawn anew at each update.
"""

from typing import NamedTuple

import numpy as np

from mtkit.neural.training.corpus import Corpus

HINTED_SHARE = 0.07  # of the terms that a pair could be given
# Of those, so many lose their source words. A network that can always guess the hint would not learn to obey one.
MISMATCHED_SHARE = 0.4


class Sources(NamedTuple):
    ids: np.ndarray
    lengths: np.ndarray
    links: np.ndarray  # (target tokens, 2)


def with_hints(plain: Sources, corpus: Corpus, pairs: np.ndarray, seed: int) -> Sources:
    """A pair's hints follow from the seed, whichever pairs share its batch."""
    assert corpus.hints is not None
    words, spans, symbols = corpus.hints
    places, sizes = words.places(pairs)
    offsets = plain.lengths.cumsum() - plain.lengths
    owners = np.repeat(np.arange(len(pairs)), sizes)
    ends = np.flatnonzero(words.ids[places] == symbols.end)
    starts, draws = np.concatenate([[0], ends[:-1] + 1]), _uniform(places[ends], seed) / HINTED_SHARE
    ids, positions, inserted = plain.ids.copy(), list[int](), list[int]()
    for hint in np.flatnonzero(draws < 1):
        own = places[starts[hint] : ends[hint]]
        first, stop = (spans[own[0]] + offsets[owners[ends[hint]]]).tolist()
        positions += [first, *[stop] * (len(own) + 2)]
        inserted += [symbols.term, symbols.translation, *words.ids[own].tolist(), symbols.close]
        if draws[hint] < MISMATCHED_SHARE:
            elsewhere = int(draws[hint] / MISMATCHED_SHARE * len(corpus.source.ids))
            others = corpus.source.ids.take(range(elsewhere, elsewhere + stop - first), mode="wrap")
            ids[first:stop] = np.where(others == symbols.end, ids[first:stop], others)
    if not positions:
        return plain
    added_before = np.searchsorted(positions, [*offsets, len(ids)])
    sentences = np.repeat(np.arange(len(pairs)), corpus.target.places(pairs)[1])[:, None]
    # A range that ends with a term now takes in its hint. An empty one stays empty.
    shifts = np.searchsorted(positions, plain.links + offsets[sentences], side="right") - added_before[sentences]
    return Sources(np.insert(ids, positions, inserted), plain.lengths + np.diff(added_before), plain.links + shifts)


def _uniform(keys: np.ndarray, seed: int) -> np.ndarray:
    """A number in [0, 1) for each key, by the mixing function of SplitMix64 (Steele, Lea and Flood 2014)."""
    values = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ values >> np.uint64(shift)) * np.uint64(factor)
    return (values >> np.uint64(11)) / 2.0**53

"""Showing a network the dictionary forms of some of the target's words, beside the source words that they translate.

    two (term) dogs (translation) Vierbeiner (end) play .    ->    zwei Vierbeiner spielen .

It learns to use such a word, in the form that the sentence needs (Dinu et al. 2019, arXiv:1906.01105; Bergmanis and
Pinnis 2021, arXiv:2101.10035). The hints are drawn anew at each update.
"""

from typing import NamedTuple

import numpy as np

from mtkit.neural.training.corpus import Corpus

# Of the terms that a pair could be given, for each piece of the translation: rare words are what glossaries hold.
HINTED_SHARE, MOST_PIECES_COUNTED = 0.06, 4
# Of those, so many lose their source words. A network that can always guess the hint would not learn to obey one.
MISMATCHED_SHARE = 0.5


class Sources(NamedTuple):
    ids: np.ndarray
    lengths: np.ndarray
    links: np.ndarray  # (target tokens, 2)


def with_hints(plain: Sources, corpus: Corpus, pairs: np.ndarray, target_lengths: np.ndarray, seed: int) -> Sources:
    """A term's links then point at its hint. A pair's hints follow from the seed, whatever else is in the batch."""
    assert corpus.hints is not None
    words, spans, symbols = corpus.hints
    places, sizes = words.places(pairs)
    offsets = plain.lengths.cumsum() - plain.lengths
    ends = np.flatnonzero(words.ids[places] == symbols.end)
    counts, firsts = np.diff(ends, prepend=-1) - 1, offsets.repeat(sizes)[ends]
    draws = _uniform(places[ends], seed) / (HINTED_SHARE * counts.clip(1, MOST_PIECES_COUNTED))
    ids, positions, inserted = plain.ids.copy(), list[int](), list[int]()
    hint_at = np.zeros((len(ids), 2), np.int64)  # for each piece of a hinted term, where the hint will lie
    for hint in np.flatnonzero(draws < 1):
        own = places[ends[hint] - counts[hint] : ends[hint]]
        first, stop = (spans[own[0]] + firsts[hint]).tolist()
        positions += [first, *[stop] * (len(own) + 2)]
        inserted += [symbols.term, symbols.translation, *words.ids[own].tolist(), symbols.close]
        closing = stop + len(inserted) - 1
        hint_at[first:stop] = closing - len(own), closing
        if draws[hint] < MISMATCHED_SHARE:
            elsewhere = int(draws[hint] / MISMATCHED_SHARE * len(corpus.source.ids))
            others = corpus.source.ids.take(range(elsewhere, elsewhere + stop - first), mode="wrap")
            ids[first:stop] = np.where(others == symbols.end, ids[first:stop], others)
    if not positions:
        return plain
    new_offsets = np.append(offsets, len(ids)) + np.searchsorted(positions, [*offsets, len(ids)])
    sentences = np.arange(len(pairs)).repeat(target_lengths)[:, None]
    links = plain.links + offsets[sentences]
    to_hint = hint_at[links[:, 0]]
    is_hinted = (links[:, :1] < links[:, 1:]) & (to_hint[:, 1:] > 0)
    links = np.where(is_hinted, to_hint, links + np.searchsorted(positions, links, side="right"))
    return Sources(np.insert(ids, positions, inserted), np.diff(new_offsets), links - new_offsets[sentences])


def _uniform(keys: np.ndarray, seed: int) -> np.ndarray:
    """A number in [0, 1) for each key, by the mixing function of SplitMix64 (Steele, Lea and Flood 2014)."""
    values = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ values >> np.uint64(shift)) * np.uint64(factor)
    return (values >> np.uint64(11)) / 2.0**53

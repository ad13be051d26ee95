"""Showing a network the dictionary forms of some of the target's words, beside the source words that they translate.

    two (term) dogs (translation) Vierbeiner (end) play .    ->    zwei Vierbeiner spielen .

It learns to use such a word, in the form that the sentence needs (Dinu et al. 2019, arXiv:1906.01105; Bergmanis and
Pinnis 2021, arXiv:2101.10035). The hints are drawn anew at each update.
"""

import numpy as np

from mtkit.neural.training.corpus import Corpus
from mtkit.neural.training.linked_sources import Sources, uniform

# Of the terms that a pair could be given, for each piece of the translation: rare words are what glossaries hold.
HINTED_SHARE, MOST_PIECES_COUNTED = 0.06, 4
# Of those, so many lose their source words. A network that can always guess the hint would not learn to obey one.
MISMATCHED_SHARE = 0.5


def with_hints(plain: Sources, corpus: Corpus, pairs: np.ndarray, target_lengths: np.ndarray, seed: int) -> Sources:
    """A term's links then point at its hint. A pair's hints follow from the seed, whatever else is in the batch."""
    assert corpus.hints is not None
    words, spans, symbols = corpus.hints
    places, sizes = words.places(pairs)
    offsets = plain.lengths.cumsum() - plain.lengths
    ends = np.flatnonzero(words.ids[places] == symbols.end)
    counts, firsts = np.diff(ends, prepend=-1) - 1, offsets.repeat(sizes)[ends]
    draws = uniform(places[ends], seed) / (HINTED_SHARE * counts.clip(1, MOST_PIECES_COUNTED))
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

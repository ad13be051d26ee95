"""Which terms translate which, learnt from the sentence pairs found so far (Moore 2002)."""

from typing import NamedTuple

import numpy as np

from mtkit.align.training import train_aligner
from mtkit.corpus.alignment.kernels import Lexicon
from mtkit.corpus.alignment.texts import Texts

MOST_PAIRS = 20_000  # More would add time and little else.
COPY_CHANCE = 0.7  # that a term which both sides use equally often translates as itself, before any pair is seen
LEAST_TERMS = 500  # In a shorter text, a term is rarer than its share makes it look.


class Counts(NamedTuple):
    """How often pairs of terms were linked, and how often each term had the chance."""

    terms: np.ndarray  # (entries, 2): source and target
    links: np.ndarray
    occurrences: np.ndarray  # (2, terms)


def spelling_lexicons(texts: Texts) -> tuple[Lexicon, Lexicon]:
    """Knowing only that names, numbers and cognates tend to be kept."""
    return _lexicons(texts, Counts(np.zeros((0, 2), np.int64), np.zeros(0), np.zeros((2, texts.term_count))))


def learn_lexicons(texts: Texts, pairs: np.ndarray, threads: int) -> tuple[Lexicon, Lexicon]:
    """Source to target and back. `pairs` is (pairs, 2, 2): on each side, a span of sentences."""
    if len(pairs) < 2:
        return spelling_lexicons(texts)
    if len(pairs) > MOST_PAIRS:
        pairs = pairs[np.linspace(0, len(pairs) - 1, MOST_PAIRS).astype(int)]
    return _lexicons(texts, _count_links(texts, pairs, threads))


def _count_links(texts: Texts, pairs: np.ndarray, threads: int) -> Counts:
    sources, targets = (
        [side.terms_of(range(*span)).tolist() for span in spans]
        for side, spans in zip(texts[:2], pairs.swapaxes(0, 1).tolist(), strict=True)
    )
    lines = [[" ".join(map(str, sentence)) for sentence in pair] for pair in zip(sources, targets, strict=True)]
    links = train_aligner(lines, "diagonal", threads).align(lines, "intersect", threads)
    # A pair votes once for each entry, and one vote is taken off, so that no pair can vouch for itself.
    keys = [
        key
        for source, target, linked in zip(sources, targets, links, strict=True)
        for key in {source[i] * texts.term_count + target[j] for i, j in linked}
    ]
    entries, votes = np.unique(np.array(keys, np.int64), return_counts=True)
    occurrences = [
        np.bincount(np.array([term for sentence in side for term in sentence], np.int64), minlength=texts.term_count)
        for side in (sources, targets)
    ]
    terms = np.stack(np.divmod(entries[votes > 1], texts.term_count), axis=1)
    return Counts(terms, votes[votes > 1] - 1.0, np.maximum(np.array(occurrences) - 1, 0))


def _lexicons(texts: Texts, counts: Counts) -> tuple[Lexicon, Lexicon]:
    """p(emitted | given) = (links + copy chance) / (occurrences + 1), and the rest goes by frequency."""
    frequencies = np.array([np.bincount(side.terms, minlength=texts.term_count) for side in texts[:2]])
    shared = np.flatnonzero(frequencies.all(axis=0))
    copies = COPY_CHANCE * frequencies[:, shared].min(axis=0) / frequencies[:, shared].max(axis=0)
    terms = np.concatenate([counts.terms, np.stack([shared, shared], axis=1)])
    links = np.concatenate([counts.links, copies])

    def lexicon(side: int) -> Lexicon:
        order = np.argsort(terms[:, side], kind="stable")
        given, emitted = terms[order, side], terms[order, 1 - side]
        probabilities = links[order] / (counts.occurrences[side][given] + 1)
        shares = frequencies[1 - side][emitted] / max(frequencies[1 - side].sum(), LEAST_TERMS)
        leftover = np.maximum(1.0 - np.bincount(given, probabilities, texts.term_count), 0)
        starts = np.searchsorted(given, np.arange(texts.term_count + 1))
        return Lexicon(starts, emitted, probabilities / shares, leftover)

    return lexicon(0), lexicon(1)

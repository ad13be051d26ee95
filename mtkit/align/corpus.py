"""Sentence pairs as word ids, and the fixed chunks in which they are processed."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mtkit.arrays.vocabulary import EncodedText, Vocabulary, concatenate

Sentence = str | Sequence[str]  # a tokenised line, or its tokens
Batch = Sequence[Sequence[Sentence]]  # (source, target) pairs

MAX_TOKENS = 1000
CHUNK_CELLS = 1 << 19


class Pairs(NamedTuple):
    """Pair `s` has one cell for each source word and target word, source-major, from `cell_starts[s]` on."""

    source: EncodedText
    target: EncodedText
    cell_starts: np.ndarray  # int64


class Corpus(NamedTuple):
    """Ids count up from the most frequent word. A pair that cannot be aligned keeps its place, emptied."""

    pairs: Pairs
    source_words: list[str]
    target_words: list[str]
    lines: int  # Any pairs after these are the entries of a user's dictionary.
    one_sided: int
    overlong: int


def encode_corpus(batches: Iterable[Batch], dictionary: Batch = ()) -> Corpus:
    vocabularies = Vocabulary(), Vocabulary()
    parts: tuple[list[EncodedText], list[EncodedText]] = [], []
    for batch in chain(batches, [dictionary]):
        for side in (0, 1):
            parts[side].append(vocabularies[side].encode_lines([as_line(pair[side]) for pair in batch]))
    source, target = map(concatenate, parts)
    lengths = np.stack([np.diff(source.starts), np.diff(target.starts)])
    shortest, longest = lengths.min(axis=0), lengths.max(axis=0)
    usable = (shortest > 0) & (longest <= MAX_TOKENS)
    source, source_words = _by_frequency(_keep_lines(source, usable), vocabularies[0].words())
    target, target_words = _by_frequency(_keep_lines(target, usable), vocabularies[1].words())
    lines = len(usable) - len(dictionary)
    return Corpus(
        Pairs(source, target, offsets(lengths.prod(axis=0) * usable)),
        source_words,
        target_words,
        lines,
        one_sided=int(((shortest == 0) & (longest > 0))[:lines].sum()),
        overlong=int(((shortest > 0) & ~usable)[:lines].sum()),
    )


def slice_pairs(pairs: Pairs, first: int, last: int) -> Pairs:
    """Pairs `first` up to `last`, with every offset counted from theirs."""
    source, target = (
        EncodedText(side.words[side.starts[first] : side.starts[last]], _rebased(side.starts, first, last))
        for side in (pairs.source, pairs.target)
    )
    return Pairs(source, target, _rebased(pairs.cell_starts, first, last))


def cut(starts: np.ndarray, size: int) -> list[tuple[int, int]]:
    """Ranges of rows that hold about `size` entries each; row `r` is entries `starts[r]` to `starts[r + 1]`."""
    inner = np.searchsorted(starts, np.arange(size, starts[-1], size)).tolist()
    bounds = sorted({0, *inner, len(starts) - 1})
    return list(zip(bounds, bounds[1:], strict=False))


def offsets(lengths: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def as_line(sentence: Sentence) -> str:
    return (sentence if isinstance(sentence, str) else " ".join(sentence)).replace("\n", " ")


def _rebased(starts: np.ndarray, first: int, last: int) -> np.ndarray:
    return starts[first : last + 1] - starts[first]


def _keep_lines(text: EncodedText, kept: np.ndarray) -> EncodedText:
    if kept.all():
        return text
    lengths = np.diff(text.starts)
    return EncodedText(text.words[np.repeat(kept, lengths)], offsets(lengths * kept))


def _by_frequency(text: EncodedText, words: list[str]) -> tuple[EncodedText, list[str]]:
    counts = np.bincount(text.words, minlength=len(words))
    order = np.argsort(-counts, kind="stable")
    ranks, seen = np.argsort(order).astype(np.int32), order[: np.count_nonzero(counts)].tolist()
    return EncodedText(ranks.take(text.words), text.starts), [words[word] for word in seen]

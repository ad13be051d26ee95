"""A trained word aligner, and what it says about sentence pairs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from mtkit import plugins
from mtkit.align.corpus import Batch, Corpus, Sentence, as_line, encode_corpus
from mtkit.align.methods import Method
from mtkit.align.posteriors import decide
from mtkit.align.storage import Stored, load_aligner, serialise
from mtkit.align.sweep import DEFAULT_MEMORY, Chunk, Sweeper
from mtkit.align.symmetrize import Links, chosen_links
from mtkit.align.text import Text
from mtkit.arrays.vocabulary import EncodedText
from mtkit.formats.lexicon import Entry
from mtkit.formats.links import Link
from mtkit.streams import UserError, open_output, split_tokens
from mtkit.streams.reading import BATCH_LINES

SentencePairs = Iterable[Sequence[Sentence]]

UNALIGNABLE = -100.0  # the score of a pair with an empty or overlong side, below that of any other


class Alignment(NamedTuple):
    """The result for a run of sentence pairs."""

    links: Links
    log_probabilities: np.ndarray  # (pairs, 2): ln p(target | source) and ln p(source | target); NaN if skipped
    scores: np.ndarray


class Aligner:
    """Made by `train_aligner` or `Aligner.load`. A pair's result does not depend on the pairs that come with it."""

    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self.method = load_method(stored.method)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Aligner":
        return cls(load_aligner(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        with open_output(path) as file:
            file.write(serialise(self.stored))

    def align(self, pairs: SentencePairs, symmetrize: str | None = None, threads: int = 1) -> list[list[Link]]:
        """The links of each pair; none if a side is empty or over 1,000 tokens."""
        return [links for part in self._run(pairs, symmetrize, threads) for links in chosen_links(part.links)]

    def log_probabilities(self, pairs: SentencePairs, threads: int = 1) -> np.ndarray:
        """For each pair, ln p(target | source) and ln p(source | target); for a skipped one, UNALIGNABLE a token."""
        pairs = list(pairs)
        parts = self._run(pairs, None, threads)
        values = np.concatenate([np.zeros((0, 2)), *(part.log_probabilities for part in parts)])
        for pair in np.flatnonzero(np.isnan(values[:, 0])):
            values[pair] = UNALIGNABLE * sum(len(split_tokens(as_line(side))) for side in pairs[pair])
        return values

    def score(self, pairs: SentencePairs, threads: int = 1) -> np.ndarray:
        """For each pair, the mean over both directions of ln p(emitted | given) - ln p(emitted), per word."""
        return np.concatenate([np.zeros(0), *(part.scores for part in self._run(pairs, None, threads))])

    def lexicon(self) -> Iterator[Entry]:
        """Word translations, the most frequent source word first and then its likeliest target."""
        source_words, target_words = (side.words for side in self.stored.words)
        rows = self.stored.lexicon
        sources = np.repeat(np.arange(len(rows.starts) - 1), np.diff(rows.starts))
        order = np.lexsort((rows.targets, -rows.values[:, 0], sources))
        for source, target, (forward, reverse) in zip(
            sources.tolist(), rows.targets[order].tolist(), rows.values[order].tolist(), strict=True
        ):
            yield Entry(source_words[source], target_words[target], forward, reverse)

    def prepare(self, corpus: Corpus, threads: int, max_memory: int = DEFAULT_MEMORY) -> Text:
        spelling = bool(self.stored.translation.copying.any())
        text = Text(Sweeper(corpus, threads, max_memory), self.stored.words, spelling)
        text.apply(self.stored.translation)
        return text

    def align_text(self, text: Text, symmetrize: str | None = None) -> Iterator[Alignment]:
        """The results for a text to which this aligner's translation model has been applied, chunk by chunk."""
        rarity = self.stored.translation.rarity
        surprises = [np.log(rarity[side][text.features[side].ranks], dtype=float) for side in (0, 1)]

        def align_chunk(chunk: Chunk) -> Alignment:
            (forward, reverse), _ = text.infer(chunk, self.method.stages[-1][0], self.stored.parameters)
            ratios = np.stack([forward.log_ratios, reverse.log_ratios], axis=1)
            lengths = np.stack([np.diff(forward.emitted_starts), np.diff(reverse.emitted_starts)], axis=1)
            alone = [_sum_lines(surprises[side], chunk.pairs[:2][side]) for side in (1, 0)]
            return Alignment(
                decide(forward, reverse, symmetrize or self.method.symmetrize),
                np.where(lengths > 0, ratios - np.stack(alone, axis=1), np.nan),
                np.where(lengths > 0, ratios / np.maximum(lengths, 1), UNALIGNABLE).mean(axis=1),
            )

        return text.sweeper.map(align_chunk)

    def _run(self, pairs: SentencePairs, symmetrize: str | None, threads: int) -> Iterator[Alignment]:
        for batch in batched(pairs):
            yield from self.align_text(self.prepare(encode_corpus([batch]), threads), symmetrize)


def load_method(name: str) -> Method:
    method = plugins.load("aligners", name)
    if not isinstance(method, Method):
        raise UserError(f"the aligner '{name}' is not an mtkit.align.methods.Method; repair or uninstall its package")
    return method


def batched(pairs: SentencePairs) -> Iterator[Batch]:
    remaining = iter(pairs)
    while batch := list(islice(remaining, BATCH_LINES)):
        yield batch


def _sum_lines(by_word: np.ndarray, text: EncodedText) -> np.ndarray:
    lines = len(text.starts) - 1
    return np.bincount(np.repeat(np.arange(lines), np.diff(text.starts)), by_word[text.words], minlength=lines)

"""Expectation maximisation, for both directions at once."""

import threading
from collections.abc import Iterable, Sequence

import numpy as np

from mtkit.align import DEFAULT_METHOD
from mtkit.align.aligner import Aligner, SentencePairs, batched, load_method
from mtkit.align.corpus import Batch, encode_corpus
from mtkit.align.dictionary import make_lexicon, prior_counts
from mtkit.align.estimation import Evidence, estimate, untrained
from mtkit.align.lattice import Lattice, add_counts
from mtkit.align.positions import Arrays, PositionModel
from mtkit.align.storage import Stored
from mtkit.align.sweep import DEFAULT_MEMORY, Chunk, Sweeper
from mtkit.align.text import Text
from mtkit.align.words import Words
from mtkit.formats.lexicon import Entry
from mtkit.streams import Progress

# Pairs of words with smaller counts are forgotten. In training the limit is a share of what the first pass gives a
# pair that meets once, which is about 1 / cells.
LEAST_SHARE, LEAST_FINAL_COUNT = 0.1, 0.01


def train_aligner(
    pairs: SentencePairs,
    method: str = DEFAULT_METHOD,
    threads: int = 1,
    max_memory: int = DEFAULT_MEMORY,
    prior: Sequence[Entry] = (),
) -> Aligner:
    """Learn from (source, target) pairs; each side is a tokenised line or a sequence of tokens."""
    return train(batched(pairs), method, threads, max_memory, prior)[0]


def train(
    batches: Iterable[Batch], name: str, threads: int, max_memory: int, prior: Sequence[Entry] = ()
) -> tuple[Aligner, Text]:
    """The aligner, and the corpus ready for its `align_text`."""
    method = load_method(name)
    corpus = encode_corpus(batches, [(entry.source, entry.target) for entry in prior])
    smoothing = method.smoothing
    words = Words(corpus.source_words, smoothing.levels), Words(corpus.target_words, smoothing.levels)
    text = Text(Sweeper(corpus, threads, max_memory), words, spelling=smoothing.copying > 0)
    counter = _Counter(text, smoothing.agree, prior)
    translation = untrained(counter.evidence.frequencies, text.features, smoothing)
    parameters: list[Arrays] = [{}, {}]
    passes = [model for model, count in method.stages for _ in range(count)]
    least_count = min(LEAST_SHARE * corpus.lines / max(corpus.pairs.cell_starts[corpus.lines], 1), LEAST_FINAL_COUNT)
    with Progress("training", len(passes) * corpus.lines, "pairs") as progress:
        for number, model in enumerate(passes, 1):
            text.apply(translation)
            translation = translation._replace(levels=[])  # Frees them before their successors are made.
            parameters = [model.initial() | learnt for learnt in parameters]
            statistics = counter.count(model, parameters, progress)
            if corpus.lines:
                parameters = [old | model.update(old, sums) for old, sums in zip(parameters, statistics, strict=True)]
            least = least_count if number < len(passes) else LEAST_FINAL_COUNT
            translation = estimate(translation, counter.evidence, text.features, smoothing, least, threads)
    text.apply(translation)
    lexicon = make_lexicon(counter.evidence, smoothing.agree, threads)
    return Aligner(Stored(name, words, translation, parameters, lexicon)), text


class _Counter:
    """The E-step. Threads share one array of counts, whose rows are dealt into stripes with a lock each."""

    def __init__(self, text: Text, agree: bool, prior: Sequence[Entry]) -> None:
        self._text, self._agree = text, agree
        sweeper = text.sweeper
        source, target = (np.bincount(side.words) for side in sweeper.corpus.pairs[:2])
        unlinked = np.zeros(len(source)), np.zeros(len(target))
        self.evidence = Evidence(sweeper.table, sweeper.table_array(np.int64), unlinked, (source, target))
        self._prior = prior_counts(sweeper, prior, agree)
        self._locks = [threading.Lock() for _ in range(1 << (sweeper.threads - 1).bit_length())]

    def count(self, model: PositionModel, parameters: list[Arrays], progress: Progress) -> list[Arrays]:
        """Fill `evidence` afresh, and return each direction's statistics."""

        def count_chunk(chunk: Chunk) -> tuple[Chunk, list[np.ndarray], list[Arrays]]:
            (forward, reverse), statistics = self._text.infer(chunk, model, parameters)
            self._add_links(chunk, forward, reverse)
            return chunk, [reverse.null.astype(float), forward.null.astype(float)], statistics

        for counts in (self.evidence.links, *self.evidence.unlinked):
            counts.fill(0)
        np.add.at(self.evidence.links, *self._prior)
        sums: list[Arrays] = [{}, {}]
        for chunk, nulls, statistics in self._text.sweeper.map(count_chunk):
            for side in (0, 1):
                np.add.at(self.evidence.unlinked[side], chunk.pairs[:2][side].words, nulls[side])
                sums[side] = {name: sums[side].get(name, 0) + value for name, value in statistics[side].items()}
            progress.advance(len(chunk.pairs.cell_starts) - 1)
        return sums

    def _add_links(self, chunk: Chunk, forward: Lattice, reverse: Lattice) -> None:
        stripes = len(self._locks)
        waiting = list(range(stripes))
        while waiting:
            stripe = next((stripe for stripe in waiting if not self._locks[stripe].locked()), waiting[0])
            waiting.remove(stripe)
            with self._locks[stripe]:
                add_counts(*chunk, forward.cells, reverse.cells, self._agree, stripe, stripes, self.evidence.links)

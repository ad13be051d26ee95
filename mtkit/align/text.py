"""A corpus made ready for inference, in training and afterwards alike."""

from collections.abc import Sequence

import numpy as np

from mtkit.align.lattice import Lattice, gather
from mtkit.align.positions import Arrays, PositionModel
from mtkit.align.sweep import Chunk, Sweeper
from mtkit.align.translation import TranslationModel, fill_ratios
from mtkit.align.words import Features, Words


class Text:
    def __init__(self, sweeper: Sweeper, words: tuple[Words, Words], spelling: bool) -> None:
        self.sweeper = sweeper
        self.features: tuple[Features, Features] = (
            words[0].features(sweeper.corpus.source_words, spelling),
            words[1].features(sweeper.corpus.target_words, spelling),
        )
        self.ratios = sweeper.table_array(np.float32)

    def apply(self, model: TranslationModel) -> None:
        """Look up the model's ratios for the words and pairs of words in this text."""
        fill_ratios(model, self.sweeper.table, self.features, self.ratios, self.sweeper.threads)
        self._null = [null[side.ranks] for null, side in zip(model.null, self.features, strict=True)]

    def infer(
        self, chunk: Chunk, model: PositionModel, parameters: Sequence[Arrays]
    ) -> tuple[list[Lattice], list[Arrays]]:
        """The posteriors and statistics of the forward and the reverse direction."""
        pairs, sides = chunk.pairs, chunk.pairs[:2]
        lattices = [
            Lattice(
                self.features[given].ranks.take(sides[given].words),
                sides[given].starts,
                sides[emitted].starts,
                pairs.cell_starts,
                np.empty(len(chunk.entries), np.float32),
                self._null[emitted].take(sides[emitted].words),
                np.zeros(len(pairs.cell_starts) - 1),
            )
            for given, emitted in ((0, 1), (1, 0))
        ]
        gather(pairs, chunk.entries, self.ratios, lattices[0].cells, lattices[1].cells)
        return lattices, [model.infer(*direction) for direction in zip(lattices, parameters, strict=True)]

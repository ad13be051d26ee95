"""The word translation model, and applying it to a table of word pairs."""

from typing import NamedTuple

import numpy as np

from mtkit.align.cooccurrence import Table
from mtkit.align.corpus import cut
from mtkit.align.levels import Level, fill_by_spelling, refine
from mtkit.align.words import Features
from mtkit.streams import map_in_order

Both = tuple[np.ndarray, np.ndarray]  # for the source side, and for the target side


class TranslationModel(NamedTuple):
    """Arrays by key have one more element, for unseen words. Those outside the levels go by the finest key."""

    levels: list[Level]  # finest first; none before training
    null: Both  # float32: the ratio of each word given no word
    rarity: Both  # float32: 1 / p(word)
    copying: np.ndarray  # float32; see fill_by_spelling


def fill_ratios(
    model: TranslationModel, table: Table, features: tuple[Features, Features], ratios: np.ndarray, threads: int
) -> None:
    """Write the forward and reverse ratio of each entry of the table."""
    source, target = features
    rarities = model.rarity[0][source.ranks], model.rarity[1][target.ranks]

    def fill(words: tuple[int, int]) -> None:
        fill_by_spelling(table, *words, (source.signatures, target.signatures), rarities, model.copying, ratios)
        for number, level in reversed(list(enumerate(model.levels))):
            dense = np.zeros((len(level.target_backoff), 2), np.float32)
            refine(table, *words, level, (source.keys[number], target.keys[number]), dense, ratios)

    list(map_in_order(fill, row_ranges(table.starts), threads))


def row_ranges(starts: np.ndarray) -> list[tuple[int, int]]:
    """A table's rows in shares for threads, the same whatever their number."""
    return cut(starts, max(int(starts[-1]) // 64, 1 << 18))

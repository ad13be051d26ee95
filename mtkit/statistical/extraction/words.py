"""The words of a table, and how often each two of them are linked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtkit.arrays.hashing import ABSENT, HashTable, find_slot, slots_for
from mtkit.arrays.kernels import kernel
from mtkit.arrays.sorting import RowFormat, RowSorter
from mtkit.arrays.spool import Workspace
from mtkit.arrays.store import zeros_within
from mtkit.statistical.extraction.corpus import POSITION_BITS, POSITION_MASK, Batch, line_of_each_word

WORD_BITS = 32
WORD_MASK = (1 << WORD_BITS) - 1
SHARE_OF_MEMORY = 1 / 32  # for each array by pair of words; a larger one is mapped from a temporary file
DECIMALS = 7  # Moses rounds its word tables so.


class WordLinks(NamedTuple):
    keys: np.ndarray  # int64: source word << WORD_BITS | target word
    counts: np.ndarray  # int64

    def words(self) -> tuple[np.ndarray, np.ndarray]:
        return self.keys >> WORD_BITS, self.keys & WORD_MASK

    def renumbered(self, new_ids: np.ndarray) -> "WordLinks":
        sources, targets = self.words()
        return WordLinks(_keys(new_ids[sources], new_ids[targets]), self.counts)

    def with_certain_link(self, word: int) -> "WordLinks":
        """Link a new word to itself alone, so that it leaves lexical weights unchanged."""
        return WordLinks(np.append(self.keys, word << WORD_BITS | word), np.append(self.counts, 1))


class Lexicon(NamedTuple):
    table: HashTable  # from a key of `WordLinks` to a row below
    probabilities: np.ndarray  # p(source | target), p(target | source)


def sort_words(spellings: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The words in the order that `LC_ALL=C sort` gives the lines they begin, and each one's new id."""
    keys = [f"{spelling} " for spelling in spellings]  # Code points compare as their UTF-8 does.
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return [spellings[word] for word in order], np.argsort(order).astype(np.int32)


def count_word_links(batch: Batch, null: int) -> WordLinks:
    """An unlinked word counts as linked to `null`."""
    line_of = line_of_each_word(batch.links)
    sources = batch.source.starts[line_of] + (batch.links.words >> POSITION_BITS)
    targets = batch.target.starts[line_of] + (batch.links.words & POSITION_MASK)
    keys = [
        _keys(batch.source.words[sources], batch.target.words[targets]),
        _keys(np.delete(batch.source.words, sources), np.array(null)),
        _keys(np.array(null), np.delete(batch.target.words, targets)),
    ]
    return WordLinks(*np.unique(np.concatenate(keys), return_counts=True))


class WordLinkCounter:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._rows = RowSorter(RowFormat(3, key_columns=2, group_columns=2, add_counts=True), workspace)

    def add(self, links: WordLinks) -> None:
        self._rows.add_sorted(self._rows.sort(np.column_stack([*links.words(), links.counts]).astype(np.int32)))

    def total(self, new_ids: np.ndarray | None = None) -> WordLinks:
        """It uses the counter up."""
        summed = self._rows.drain()
        budget, start = self._workspace.max_memory * SHARE_OF_MEMORY, 0
        links = WordLinks(zeros_within(budget, len(summed), np.int64), zeros_within(budget, len(summed), np.int64))
        for block in summed.blocks():
            words, stop = block[:, :2] if new_ids is None else new_ids[block[:, :2]], start + len(block)
            links.keys[start:stop], links.counts[start:stop], start = _keys(*words.T), block[:, 2], stop
        return links


def build_lexicon(links: WordLinks, vocabulary_size: int, workspace: Workspace) -> Lexicon:
    budget, slots = workspace.max_memory * SHARE_OF_MEMORY, slots_for(len(links.keys))
    table = HashTable(zeros_within(2 * budget, slots, np.int64), zeros_within(budget, slots, np.int32))
    table.values.fill(ABSENT)
    probabilities = zeros_within(2 * budget, 2 * len(links.keys), np.float64).reshape(-1, 2)
    _fill_lexicon(links, np.zeros((2, vocabulary_size)), Lexicon(table, probabilities))
    return Lexicon(table, probabilities)


def _keys(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return sources.astype(np.int64) << WORD_BITS | targets


@kernel
def _fill_lexicon(links: WordLinks, totals: np.ndarray, lexicon: Lexicon) -> None:
    """`totals` are zeros, for each word as a target and as a source."""
    for row, key in enumerate(links.keys):
        totals[0, key & WORD_MASK] += links.counts[row]
        totals[1, key >> WORD_BITS] += links.counts[row]
        slot = find_slot(lexicon.table, key)
        lexicon.table.keys[slot], lexicon.table.values[slot] = key, row
    for row, key in enumerate(links.keys):
        for column, given in enumerate((key & WORD_MASK, key >> WORD_BITS)):
            units = np.rint(links.counts[row] / totals[column, given] * 10.0**DECIMALS)
            # In a huge corpus, rounding alone would leave a rare link with a probability of 0.
            lexicon.probabilities[row, column] = max(units, 1) / 10.0**DECIMALS

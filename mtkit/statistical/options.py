"""The list of options that a search chooses from: for each, a source span, target words, features and links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtkit.arrays.hashing import ABSENT
from mtkit.arrays.vocabulary import Vocabulary
from mtkit.decoding.protocol import Link
from mtkit.formats.escapes import escape_bars, unescape
from mtkit.statistical.joint.affiliation import LinkedPairs
from mtkit.statistical.joint.scoring import WITHOUT_MODEL, JointTerms
from mtkit.statistical.joint.tables import joint_terms
from mtkit.statistical.model import PhraseModel, lm_ids_of
from mtkit.statistical.operations.kernels import Pairs
from mtkit.statistical.operations.tables import Encoded, encode
from mtkit.statistical.table_arrays import REORDERING_SCORES

ADDED = -1  # In place of a table's number.


class OptionArrays(NamedTuple):
    spans: np.ndarray  # int64 (options, 2)
    origins: np.ndarray  # int64 (options, 2): table and row, or ADDED and a place in `Options.added_links`
    lengths: np.ndarray  # int32
    words: np.ndarray  # int32 (options, longest), padded with ABSENT
    features: np.ndarray  # float32 (options, the model's features): those that need no context
    reordering: np.ndarray  # float32 (options, 6)

    def select(self, which: np.ndarray) -> "OptionArrays":
        return OptionArrays(*(column[which] for column in self))


class Spellings(dict[int, str]):
    """The model's words by id, as they are output, each decoded when it is first needed."""

    def __init__(self, model: PhraseModel) -> None:
        self.vocabulary, self._factoring = Vocabulary(model.words.table), model.factoring

    def __missing__(self, word: int) -> str:
        self[word] = self._factoring.surface(unescape(self.vocabulary[word]))
        return self[word]

    def encode(self, words: Sequence[str]) -> np.ndarray:
        return self.vocabulary.encode(f"{escape_bars(' '.join(words))}\n".encode(), grow=False).words


class Options:
    """One sentence's options. Words that the model lacks get ids after its own."""

    def __init__(self, model: PhraseModel, spellings: Spellings, arrays: OptionArrays, source: Sequence[str]) -> None:
        self.arrays, self._source = arrays, source
        self.added_links: list[list[Link]] = []
        self._model, self._spellings = model, spellings
        self._first_new_word = len(spellings.vocabulary)
        self._new_words: list[str] = []
        self._new_ids: dict[str, int] = {}

    def target(self, option: int) -> list[str]:
        return self._spelt(self.arrays.words[option, : self.arrays.lengths[option]])

    def links(self, option: int) -> list[Link]:
        """Counted from the start of each phrase."""
        table, row = self.arrays.origins[option].tolist()
        if table == ADDED:
            return self.added_links[row]
        rows = self._model.tables[table]
        links = rows.links[rows.starts[row, 1] : rows.starts[row + 1, 1]].tolist()
        start, end = self.arrays.spans[option].tolist()
        return sorted(map(tuple, links)) or diagonal_links(end - start, int(self.arrays.lengths[option]))

    def lm_words(self) -> np.ndarray:
        """int32 (options, models, longest)."""
        words, known = self.arrays.words, self._model.words.lm_ids
        ids = known[:, np.minimum(words, self._first_new_word)]
        if self._new_words:
            is_new = words >= self._first_new_word
            new_ids = lm_ids_of(self._new_words, self._model.language_models, self._model.factoring)
            ids[:, is_new] = new_ids[:, words[is_new] - self._first_new_word]
        return np.ascontiguousarray(ids.swapaxes(0, 1))

    def operations(self) -> list[Encoded]:
        """For each operation sequence model."""
        if not self._model.operations:
            return []
        arrays = self.arrays
        targets = np.where(arrays.words < self._first_new_word, arrays.words, np.int32(ABSENT))
        pairs = Pairs(self._spellings.encode(self._source), arrays.spans, targets, arrays.lengths, *self._all_links())
        return [encode(table, pairs) for table in self._model.operations]

    def joint_terms(self) -> JointTerms:
        if self._model.joint is None:
            return WITHOUT_MODEL
        arrays = self.arrays
        is_word = np.arange(arrays.words.shape[1]) < arrays.lengths[:, None]
        distinct, words = np.unique(arrays.words[is_word], return_inverse=True)
        target_starts = np.pad(arrays.lengths, (1, 0)).cumsum(dtype=np.int64)
        pairs = LinkedPairs(arrays.spans[:, 0].copy(), target_starts, *self._all_links())
        return joint_terms(self._model.joint, self._source, self._spelt(distinct), words, pairs)

    def add(self, phrases: Sequence[tuple[int, int, Sequence[str]]]) -> np.ndarray:
        """Append options for (start, end, target), and return their features, all 0, for the caller to set."""
        count, longest = len(phrases), max(self.arrays.words.shape[1], *(len(target) for *_, target in phrases))
        added = empty_options(count, longest, self.arrays.features.shape[1])
        for option, (start, end, target) in enumerate(phrases):
            added.spans[option], added.origins[option] = (start, end), (ADDED, len(self.added_links))
            added.lengths[option], added.words[option, : len(target)] = len(target), self._ids(target)
            self.added_links.append(diagonal_links(end - start, len(target)))
        self.arrays = concatenate([self.arrays, added])
        return self.arrays.features[-count:]

    def _spelt(self, words: np.ndarray) -> list[str]:
        first = self._first_new_word
        return [self._spellings[word] if word < first else self._new_words[word - first] for word in words.tolist()]

    def _all_links(self) -> tuple[np.ndarray, np.ndarray]:
        """What `links` gives, in one array, and each option's part of it."""
        origins, parts = self.arrays.origins, list[np.ndarray]()
        spans, total = np.zeros((len(origins), 2), np.int64), 0
        for number, table in enumerate(self._model.tables):
            own = np.flatnonzero(origins[:, 0] == number)
            firsts, ends = table.starts[origins[own, 1], 1], table.starts[origins[own, 1] + 1, 1]
            sizes = ends - firsts
            places = sizes.cumsum() - sizes
            parts.append(table.links[np.repeat(firsts - places, sizes) + np.arange(sizes.sum())])
            spans[own], total = total + np.column_stack([places, places + sizes]), total + len(parts[-1])
        for option in np.flatnonzero(spans[:, 0] == spans[:, 1]).tolist():
            parts.append(np.array(self.links(option), np.int64).reshape(-1, 2))
            spans[option], total = (total, total + len(parts[-1])), total + len(parts[-1])
        return np.concatenate(parts, dtype=np.int64), spans

    def _ids(self, words: Sequence[str]) -> list[int]:
        known = self._spellings.encode(words).tolist()
        for word in words:
            if word not in self._new_ids:
                self._new_ids[word] = self._first_new_word + len(self._new_words)
                self._new_words.append(word)
        return [self._new_ids[word] if id_ == ABSENT else id_ for word, id_ in zip(words, known, strict=True)]


def empty_options(count: int, longest: int, features: int) -> OptionArrays:
    return OptionArrays(
        np.empty((count, 2), np.int64),
        np.empty((count, 2), np.int64),
        np.empty(count, np.int32),
        np.full((count, longest), ABSENT, np.int32),
        np.zeros((count, features), np.float32),
        np.zeros((count, REORDERING_SCORES), np.float32),
    )


def concatenate(parts: Sequence[OptionArrays]) -> OptionArrays:
    longest = max(part.words.shape[1] for part in parts)
    padded = [
        part._replace(words=np.pad(part.words, ((0, 0), (0, missing)), constant_values=ABSENT))
        if (missing := longest - part.words.shape[1]) else part
        for part in parts
    ]
    return padded[0] if len(parts) == 1 else OptionArrays(*map(np.concatenate, zip(*padded, strict=True)))


def diagonal_links(source_words: int, target_words: int) -> list[Link]:
    """For a pair that comes without links: each word gets one, in order."""
    steps = max(source_words, target_words) if target_words else 0
    return [(step * source_words // steps, step * target_words // steps) for step in range(steps)]

"""Language models in the form that searches use: built from ARPA files, stored as arrays, and asked by word id."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mtkit.arrays.hashing import ABSENT
from mtkit.arrays.limits import MOST_NGRAMS
from mtkit.arrays.store import map_arrays, save_arrays, zeros_within
from mtkit.arrays.vocabulary import Vocabulary, WordTable
from mtkit.formats.arpa_reader import ArpaReader
from mtkit.formats.escapes import escape_lm_word
from mtkit.lm.automaton import (
    CONTEXT,
    EMPTY_CONTEXT,
    TRANSITION,
    Automaton,
    link_ngrams,
    score_sentences,
    skip_idle_states,
)
from mtkit.lm.table_filling import TableFiller
from mtkit.streams import Progress, UserError

LN_10 = math.log(10)
UNKNOWN_LOG10 = -100.0  # For a model without <unk>, as in KenLM.
SLOTS_PER_NGRAM = 1.6


class Lexicon(NamedTuple):
    """One model's words, and their ids in the automaton. In a model of word classes, many words share an id."""

    words: WordTable
    ids: np.ndarray  # int32, one more than words: the last is the unknown word's, so that ABSENT indexes it
    edges: np.ndarray  # int64: the state at the start of a sentence, and the id of </s>
    first_states: np.ndarray  # int64 (order - 1): states of at least 1, 2... words start here


@dataclass(frozen=True)
class LanguageModels:
    automaton: Automaton
    lexicons: Sequence[Lexicon]

    @classmethod
    def build(
        cls, readers: Sequence[ArpaReader], classes: Sequence[Mapping[str, str] | None], max_memory: float = math.inf
    ) -> Self:
        """`classes` has, for a model of word classes, each word's class."""
        builder = _Builder(readers, max_memory)
        with Progress("indexing n-grams", sum(sum(reader.counts) for reader in readers), "n-grams") as progress:
            lexicons = [builder.add(reader, progress) for reader in readers]
        skip_idle_states(builder.automaton, builder.is_extended)
        for lexicon in lexicons:
            lexicon.edges[0] = builder.automaton.unigrams["state"][lexicon.edges[0]]
        by_word = [_by_word(one, of_word) if of_word else one for one, of_word in zip(lexicons, classes, strict=True)]
        return cls(builder.automaton, by_word)

    @classmethod
    def map(cls, folder: Path, count: int) -> Self:
        lexicons = [map_arrays(folder, f"lm{model}", Lexicon) for model in range(count)]
        return cls(map_arrays(folder, "ngrams", Automaton), lexicons)

    def save(self, folder: Path) -> None:
        save_arrays(folder, "ngrams", self.automaton)
        for model, lexicon in enumerate(self.lexicons):
            save_arrays(folder, f"lm{model}", lexicon)

    @property
    def edges(self) -> np.ndarray:
        """(models, 2): each model's first state and its id for </s>."""
        return np.array([lexicon.edges for lexicon in self.lexicons], np.int64).reshape(-1, 2)

    @property
    def first_states(self) -> np.ndarray:
        """(models, highest order): each lexicon's, then a number above every state."""
        longest = 1 + max((len(lexicon.first_states) for lexicon in self.lexicons), default=0)
        table = np.full((len(self.lexicons), longest), len(self.automaton.contexts), np.int64)
        for row, lexicon in zip(table, self.lexicons, strict=True):
            row[: len(lexicon.first_states)] = lexicon.first_states
        return table

    def encode(self, words: Sequence[str], model: int) -> np.ndarray:
        return _encode(self.lexicons[model], words)

    def score(self, sentences: Sequence[Sequence[str]], model: int = 0) -> list[float]:
        """The log10 probability of each sentence, its end included."""
        lexicon, scores = self.lexicons[model], np.empty(len(sentences))
        words = _encode(lexicon, [word for sentence in sentences for word in sentence])
        starts = np.cumsum([0, *map(len, sentences)])
        score_sentences(self.automaton, lexicon.edges[0], lexicon.edges[1], words, starts, scores)
        return scores.tolist()

    def count_unknown(self, words: Sequence[str], model: int = 0) -> int:
        lexicon = self.lexicons[model]
        return int((_encode(lexicon, words) == lexicon.ids[ABSENT]).sum())


def _encode(lexicon: Lexicon, words: Sequence[str]) -> np.ndarray:
    return lexicon.ids[Vocabulary(lexicon.words).encode_lines(map(escape_lm_word, words), grow=False).words]


def _by_word(of_classes: Lexicon, classes: Mapping[str, str]) -> Lexicon:
    words = Vocabulary()
    words.encode_lines(map(escape_lm_word, classes))
    ids = np.append(_encode(of_classes, list(classes.values())), of_classes.ids[ABSENT])
    return of_classes._replace(words=words.trimmed(), ids=ids)


class _Builder:
    """Unigram `word` is state `word`; word 0 is unused, so that it can stand for an absent <s>."""

    def __init__(self, readers: Sequence[ArpaReader], max_memory: float) -> None:
        words = 1 + sum(reader.counts[0] + 1 for reader in readers)  # One spare each, for an absent <unk>.
        states = words + sum(sum(reader.counts[1:-1]) for reader in readers)
        slots = 1 + int(SLOTS_PER_NGRAM * sum(sum(reader.counts[1:]) for reader in readers))
        if sum(sum(reader.counts) for reader in readers) > MOST_NGRAMS:
            raise UserError(f"{readers[0].name} has too many n-grams to search with; use train-lm --prune")
        self._filler = TableFiller(slots, max_memory * 0.6)
        self.automaton = Automaton(
            np.zeros(words, TRANSITION),
            self._filler.table,
            zeros_within(max_memory * 0.2, states, CONTEXT),
        )
        self.automaton.unigrams["state"] = np.arange(words)
        self.is_extended = zeros_within(max_memory * 0.1, states, np.bool_)
        self._next_word, self._next_state = 1, words

    def add(self, reader: ArpaReader, progress: Progress) -> Lexicon:
        """The lexicon's first edge is still the id of <s>, since states are not final until all models are in."""
        first_states = np.cumsum([self._next_state, *reader.counts[1:-1]])[:-1]
        last_order = 1
        for ngrams in reader:
            words, order = ngrams.words + np.int32(self._next_word), ngrams.words.shape[1]
            if order > last_order:
                self._filler.flush()
                last_order = order
            if order == 1:
                self.automaton.unigrams["probability"][words[:, 0]] = ngrams.probabilities
                self.automaton.contexts["backoff"][words[:, 0]] = ngrams.backoffs if len(reader.counts) > 1 else 0
            else:
                first_state = self._next_state if order < len(reader.counts) else EMPTY_CONTEXT
                row = link_ngrams(self.automaton, words, ngrams.probabilities, ngrams.backoffs, first_state,
                                  self.is_extended, self._filler.room_for(len(words)))
                if row >= 0:
                    raise UserError(f"{reader.name}, line {ngrams.lines[row]}: the words before this n-gram's last "
                                    "are not an n-gram of the model; train or prune the model again")
                self._next_state += len(words) if first_state else 0
            progress.advance(len(words))
        self._filler.flush()
        return self._lexicon(reader, np.append(1, first_states)[: len(reader.counts) - 1])

    def _lexicon(self, reader: ArpaReader, first_states: np.ndarray) -> Lexicon:
        first, spare = self._next_word, self._next_word + reader.counts[0]
        self._next_word = spare + 1
        self.automaton.unigrams["probability"][spare] = UNKNOWN_LOG10
        symbols = reader.vocabulary.encode(b"<s> </s> <unk> <UNK>\n", grow=False).words.tolist()
        start, end, unknown, capital_unknown = (0 if word == ABSENT else first + word for word in symbols)
        if not end:
            raise UserError(f"{reader.name} has no </s>, so it cannot score sentences; train it with sentence ends")
        ids = np.arange(first, first + len(reader.vocabulary) + 1, dtype=np.int32)
        ids[ABSENT] = unknown or capital_unknown or spare
        return Lexicon(reader.vocabulary.trimmed(), ids, np.array([start, end], np.int64), first_states)

"""Parallel text as token ids, and the folder in which a run keeps it for all its processes and restarts.

    source.npy, target.npy                 the ids end to end; 16 bits each if the vocabulary allows
    source-starts.npy, target-starts.npy   where each sentence begins
    languages.npy                          each pair's target language, if there are several
    links.npy                              with --links, the range of source positions that each target id is linked to
    hints.npy, hints-starts.npy            with --hints, the translations that each pair's source could be shown
    hint-spans.npy                         for each of their ids, the range of source positions that it translates
    vocabulary.json, corpus.json           what the ids mean, and what they were made from
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtkit.neural.model_directory import VOCABULARY
from mtkit.neural.source_format import HINT_SYMBOLS
from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.streams import open_output, write_lines

FORMAT_VERSION = 1  # Raise it if these files or the encoding change, and stored corpora are made again.
FACTS = "corpus.json"
SIDES = ("source", "target")
LANGUAGES, LINKS, HINT_SPANS = "languages.npy", "links.npy", "hint-spans.npy"
HINTS = "hints"


class Side(NamedTuple):
    """Sentence `i` is `ids[starts[i]:starts[i + 1]]`, with the end symbol. A framed source has a row for an id."""

    ids: np.ndarray
    starts: np.ndarray

    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def take(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ids of these sentences end to end, and their lengths."""
        places, lengths = self.places(sentences)
        return self.ids[places].astype(np.int64), lengths

    def places(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where those ids lie, and the sentences' lengths."""
        lengths = self.starts[sentences + 1] - self.starts[sentences]
        return joined_ranges(self.starts[sentences], lengths), lengths


def joined_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The numbers of each range, end to end."""
    return np.arange(lengths.sum()) + (starts - (lengths.cumsum() - lengths)).repeat(lengths)


class HintSymbols(NamedTuple):
    term: int
    translation: int
    close: int
    end: int  # the vocabulary's


class Hints(NamedTuple):
    words: Side  # for each pair any number of translations, each with an end symbol
    spans: np.ndarray  # (their ids, 2)
    symbols: HintSymbols


class WordParts(NamedTuple):
    """The pieces of target words that have several. They follow from the codes, and are not stored."""

    kinds: np.ndarray  # for each id, on which sides it joins its neighbours
    by_kind: dict[int, np.ndarray]


class Corpus(NamedTuple):
    source: Side
    target: Side
    digest: str  # of the words, however their files were laid out
    languages: np.ndarray | None = None  # each pair's target language, by number
    links: np.ndarray | None = None  # (target ids, 2)
    hints: Hints | None = None
    word_parts: WordParts | None = None


class Facts(NamedTuple):
    made_from: str | None  # a digest of the files and settings; None for a pipe
    digest: str
    output_size: int

    @staticmethod
    def read(folder: Path) -> "Facts":
        return Facts(**json.loads((folder / FACTS).read_bytes()))

    def write(self, folder: Path) -> None:
        write_lines([json.dumps(self._asdict())], folder / FACTS)


def open_corpus(folder: Path) -> tuple[Corpus, NeuralVocabulary, int]:
    """With its vocabulary and the size of the output layer. The processes of one machine share the mapped pages."""
    def mapped(name: str) -> np.ndarray:
        return np.asarray(np.load(folder / name, mmap_mode="r"))

    def side(name: str) -> Side:
        return Side(mapped(f"{name}.npy"), mapped(f"{name}-starts.npy"))

    facts, vocabulary, hints = Facts.read(folder), NeuralVocabulary.load(folder / VOCABULARY), None
    source, target = map(side, SIDES)
    languages, links = (mapped(name) if (folder / name).exists() else None for name in (LANGUAGES, LINKS))
    if (folder / HINT_SPANS).exists():
        symbols = HintSymbols._make([*vocabulary.encode(HINT_SYMBOLS), vocabulary.end])
        hints = Hints(side(HINTS), mapped(HINT_SPANS), symbols)
    return Corpus(source, target, facts.digest, languages, links, hints), vocabulary, facts.output_size


def write_array(path: Path, parts: Iterable[np.ndarray], dtype: np.dtype, shape: tuple[int, ...]) -> None:
    """An .npy file, without holding all of it."""
    with open_output(path, synced=True) as file:
        np.lib.format.write_array_header_1_0(file, {"descr": dtype.str, "fortran_order": False, "shape": shape})
        for part in parts:
            file.write(part.astype(dtype, copy=False).data)

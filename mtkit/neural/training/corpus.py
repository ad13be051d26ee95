"""Parallel text as token ids in memory-mapped files, and the vocabulary that it gives."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import IO, NamedTuple

import numpy as np

from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.streams import Progress, UserError, report, split_tokens
from mtkit.text.subwords import Segmenter

CHUNK_TOKENS = 1 << 22


class Side(NamedTuple):
    """Sentence `i` is `ids[starts[i]:starts[i + 1]]`, with the end symbol. A framed source has a row for an id."""

    ids: np.ndarray
    starts: np.ndarray

    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def take(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ids of these sentences end to end, and their lengths."""
        lengths = self.starts[sentences + 1] - self.starts[sentences]
        shifts = self.starts[sentences] - (lengths.cumsum() - lengths)
        return self.ids[np.arange(lengths.sum()) + shifts.repeat(lengths)].astype(np.int64), lengths


class Corpus(NamedTuple):
    source: Side
    target: Side
    digest: str  # of the words, however their files were laid out
    languages: np.ndarray | None = None  # each pair's target language, by number


class Encoded(NamedTuple):
    pairs: list[tuple[list[int], list[int]]]
    one_sided: int  # how many were skipped for each reason
    overlong: int


class SideWriter(dict[str, list[int]]):
    """Writes one side with provisional ids, since the vocabulary is known only at the end. Maps a word to those ids."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        self.pieces: dict[str | None, int] = {None: 0}  # None is the end symbol.
        self._file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self._lengths = [np.zeros(1, np.int64)]

    def __missing__(self, word: str) -> list[int]:
        self[word] = [self.pieces.setdefault(piece, len(self.pieces)) for piece in self.segmenter.split_word(word)]
        return self[word]

    def encode(self, words: Sequence[str]) -> list[int]:
        return [*chain.from_iterable(map(self.__getitem__, words)), 0]

    def write(self, sentences: Sequence[list[int]]) -> None:
        self._lengths.append(np.fromiter(map(len, sentences), np.int64))
        try:
            self._file.write(np.fromiter(chain.from_iterable(sentences), np.int32).data)
            self._file.flush()
        except OSError as error:
            error.filename = tempfile.gettempdir()
            raise

    def piece_counts(self) -> Counter[str]:
        counts = sum(np.bincount(chunk, minlength=len(self.pieces)) for chunk in _chunks(self._mapped()))
        pairs = zip(self.pieces, np.asarray(counts).tolist(), strict=True)
        return Counter({piece: count for piece, count in pairs if piece is not None and count})

    def characters(self) -> list[str]:
        return self.segmenter.single_characters("".join(sorted(set(chain.from_iterable(self)))))

    def finish(self, vocabulary: NeuralVocabulary, limit: int) -> Side:
        """Renumber in place. A piece whose id is not below `limit` is unknown."""
        known = (vocabulary.ids.get(piece, limit) if piece else vocabulary.end for piece in self.pieces)
        final = np.array([number if number < limit else vocabulary.unknown for number in known], np.int32)
        ids = self._mapped()
        for chunk in _chunks(ids):
            chunk[:] = final[chunk]
        self._file.close()
        return Side(ids, np.concatenate(self._lengths).cumsum())

    def _mapped(self) -> np.ndarray:
        return np.asarray(np.memmap(self._file, np.int32, mode="r+"))


class CorpusWriter:
    def __init__(self, source: Segmenter, target: Segmenter) -> None:
        self._source, self._target = SideWriter(source), SideWriter(target)
        self._digest = hashlib.sha256()

    def read(
        self, batches: Iterable[Sequence[Sequence[str]]], name: str, max_length: int, between: Callable[[], None]
    ) -> None:
        """Encode batches of pairs, calling `between` after each."""
        pairs = one_sided = overlong = 0
        with Progress(f"encoding {name}", unit="pairs") as progress:
            for batch in batches:
                words = [(split_tokens(source), split_tokens(target)) for source, target in batch]
                self._digest.update("".join(f"{' '.join(one)}\t{' '.join(other)}\n" for one, other in words).encode())
                encoded = self._encode(words, name, max_length)
                self._source.write([source for source, _ in encoded.pairs])
                self._target.write([target for _, target in encoded.pairs])
                pairs += len(encoded.pairs) + encoded.one_sided + encoded.overlong
                one_sided += encoded.one_sided
                overlong += encoded.overlong
                progress.advance(len(batch))
                between()
        skipped = f"{one_sided:,} with an empty side and {overlong:,} longer than --max-length {max_length}"
        if pairs == one_sided + overlong:
            cause = f"all {pairs:,} pairs were skipped, {skipped}" if pairs else "it is empty"
            raise UserError(f"{name} has no usable pair: {cause}; check the files")
        if one_sided or overlong:
            report(f"{name}: skipped {one_sided + overlong:,} of {pairs:,} pairs, {skipped}")

    def vocabulary(self, most_tokens: int | None) -> tuple[NeuralVocabulary, int]:
        """The commonest pieces, those of the target side first, and how many ids the output layer needs.

        Single characters are always there, so that any word made of known characters can be spelt.
        """
        target_counts = self._target.piece_counts()
        common = [piece for piece, _ in (target_counts + self._source_counts()).most_common(most_tokens)]
        in_target = [piece for piece in common if piece in target_counts]
        outputs = dict.fromkeys([*in_target, *self._target.characters(), *self._source.characters()])
        vocabulary = NeuralVocabulary.of([*outputs, *(piece for piece in common if piece not in outputs)])
        return vocabulary, len(vocabulary) - sum(piece not in outputs for piece in common)

    def finish(self, vocabulary: NeuralVocabulary, output_size: int) -> Corpus:
        source, target = self._source.finish(vocabulary, len(vocabulary)), self._target.finish(vocabulary, output_size)
        return Corpus(source, target, self._digest.hexdigest())

    def _encode(self, pairs: Sequence[tuple[list[str], list[str]]], name: str, max_length: int) -> Encoded:
        whole = [(self._source.encode(pair[0]), self._target.encode(pair[1])) for pair in pairs if all(pair)]
        kept = [pair for pair in whole if max(map(len, pair)) <= max_length + 1]
        return Encoded(kept, len(pairs) - len(whole), len(whole) - len(kept))

    def _source_counts(self) -> Counter[str]:
        return self._source.piece_counts()


def _chunks(ids: np.ndarray) -> list[np.ndarray]:
    return [ids[start : start + CHUNK_TOKENS] for start in range(0, len(ids), CHUNK_TOKENS)]

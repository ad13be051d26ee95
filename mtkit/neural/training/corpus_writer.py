"""Gathering what encoders make of a corpus, choosing its vocabulary, and giving each piece its final id."""

import hashlib
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from mtkit.neural.model_directory import VOCABULARY
from mtkit.neural.source_format import is_symbol
from mtkit.neural.training.corpus import HINT_SPANS, HINTS, LANGUAGES, LINKS, SIDES, Corpus, Facts, Side, write_array
from mtkit.neural.training.encoding import ID_BYTES, EncodedSide, PairEncoder, Rows, Tally
from mtkit.neural.training.encoding_pool import encode_chunks
from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.streams import Progress, UserError, report
from mtkit.text.subwords import Segmenter

PART_TOKENS = 1 << 22


class SideWriter:
    """Keeps one side on disk, with the pieces numbered in the order in which the corpus first has them."""

    def __init__(self, segmenter: Segmenter, scratch: Path | None, row_size: int = 1) -> None:
        self._segmenter, self._scratch, self._row_size = segmenter, scratch, row_size
        self._pieces: dict[str | None, int] = {}
        self._ids_by_numbering: dict[int, array] = defaultdict(lambda: array("i"))
        self._characters: set[str] = set()
        self._lengths = array("i", [0])
        self.file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115

    def write(self, side: EncodedSide) -> None:
        own_ids = self._ids_by_numbering[side.numbering]
        own_ids.extend(self._pieces.setdefault(piece, len(self._pieces)) for piece in side.new_pieces)
        self._characters |= side.characters
        self._lengths += side.lengths
        try:
            self.file.write(np.frombuffer(own_ids, np.int32)[np.frombuffer(side.ids, np.int32)].data)
            self.file.flush()
        except OSError as error:
            error.filename = str(self._scratch or tempfile.gettempdir())
            raise

    def piece_counts(self) -> Counter[str]:
        counts = sum(np.bincount(part, minlength=len(self._pieces)) for part in self._parts())
        pairs = zip(self._pieces, np.asarray(counts).tolist(), strict=True)
        return Counter({piece: count for piece, count in pairs if piece and count and not is_symbol(piece)})

    def characters(self) -> list[str]:
        return self._segmenter.single_characters("".join(sorted(self._characters)))

    def in_memory(self, vocabulary: NeuralVocabulary, limit: int) -> Side:
        starts = self._starts()
        return Side(np.concatenate(list(self._final_ids(vocabulary, limit))).reshape(self._shape(starts)), starts)

    def store(self, folder: Path, name: str, vocabulary: NeuralVocabulary, limit: int) -> None:
        starts, dtype = self._starts(), np.dtype(np.uint16 if len(vocabulary) <= 1 << 16 else np.int32)
        write_array(folder / f"{name}.npy", self._final_ids(vocabulary, limit), dtype, self._shape(starts))
        write_array(folder / f"{name}-starts.npy", [starts], starts.dtype, starts.shape)

    def _starts(self) -> np.ndarray:
        return (np.frombuffer(self._lengths, np.int32) // self._row_size).cumsum(dtype=np.int64)

    def _shape(self, starts: np.ndarray) -> tuple[int, ...]:
        return (int(starts[-1]), self._row_size) if self._row_size > 1 else (int(starts[-1]),)

    def _final_ids(self, vocabulary: NeuralVocabulary, limit: int) -> Iterator[np.ndarray]:
        """A piece whose id is not below `limit` is unknown."""
        known = (vocabulary.ids.get(piece, limit) if piece else vocabulary.end for piece in self._pieces)
        final = np.array([number if number < limit else vocabulary.unknown for number in known], np.int32)
        with self.file:
            yield from (final[part] for part in self._parts())

    def _parts(self) -> Iterator[np.ndarray]:
        self.file.seek(0)
        while data := self.file.read(PART_TOKENS * ID_BYTES):
            yield np.frombuffer(data, np.int32)


class RangeWriter:
    """Keeps a range of source positions for each id of a side, on disk."""

    def __init__(self, scratch: Path | None) -> None:
        self.file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115

    def store(self, path: Path) -> None:
        """Nothing is stored if nothing was written."""
        with self.file:
            if size := self.file.tell():
                self.file.seek(0)
                parts = (np.frombuffer(data, np.uint16) for data in iter(lambda: self.file.read(PART_TOKENS), b""))
                write_array(path, parts, np.dtype(np.uint16), (size // 4, 2))


class CorpusWriter:
    def __init__(self, encoder: PairEncoder, scratch: Path | None = None) -> None:
        self._encoder, self._digest, self.tally = encoder, hashlib.sha256(), Tally()
        self._source = SideWriter(encoder.source.segmenter, scratch, encoder.row_size)
        self._target = SideWriter(encoder.target.segmenter, scratch)
        self._hints = SideWriter(encoder.target.segmenter, scratch)
        self._links, self._hint_spans = RangeWriter(scratch), RangeWriter(scratch)

    def read(self, batches: Iterable[Rows], cpus: int = 1, between: Callable[[], None] = lambda: None) -> None:
        """Encode batches of pairs, calling `between` after each."""
        encoder = self._encoder
        with (
            Progress(f"encoding {encoder.name}", unit="pairs") as progress,
            closing(encode_chunks(encoder, encoder.chunks(batches), cpus)) as results,
        ):
            for encoded in results:
                ranges, hints, hint_spans = encoded.linked
                self._digest.update(encoded.words + ranges + hint_spans)
                self._links.file.write(ranges)
                self._hint_spans.file.write(hint_spans)
                if hints:
                    self._hints.write(hints)
                self._source.write(encoded.source)
                self._target.write(encoded.target)
                self.tally.add(encoded.tally)
                progress.advance(encoded.tally.pairs)
                between()
        self._report_skipped()

    @property
    def has_hints(self) -> bool:
        return self._hint_spans.file.tell() > 0

    def vocabulary(self, most_tokens: int | None) -> tuple[NeuralVocabulary, int]:
        """The commonest pieces, those of the target side first, and how many ids the output layer needs.

        Single characters are always there, so that any word made of known characters can be spelt.
        """
        target_counts = self._target.piece_counts()
        common = [piece for piece, _ in (target_counts + self._source.piece_counts()).most_common(most_tokens)]
        in_target = [piece for piece in common if piece in target_counts]
        outputs = dict.fromkeys([*in_target, *self._target.characters(), *self._source.characters()])
        vocabulary = NeuralVocabulary.of([*outputs, *(piece for piece in common if piece not in outputs)])
        return vocabulary, len(vocabulary) - sum(piece not in outputs for piece in common)

    def in_memory(self, vocabulary: NeuralVocabulary, output_size: int) -> Corpus:
        for unused in (self._links, self._hint_spans, self._hints):
            unused.file.close()
        source = self._source.in_memory(vocabulary, len(vocabulary))
        return Corpus(source, self._target.in_memory(vocabulary, output_size), self._digest.hexdigest())

    def store(self, folder: Path, vocabulary: NeuralVocabulary, output_size: int, made_from: str | None) -> None:
        """Write what `open_corpus` reads."""
        for side, name, limit in zip((self._source, self._target), SIDES, (len(vocabulary), output_size), strict=True):
            side.store(folder, name, vocabulary, limit)
        if len(languages := np.array(self.tally.languages)):
            write_array(folder / LANGUAGES, [languages], languages.dtype, languages.shape)
        with self._hints.file:
            if self.has_hints:
                self._hints.store(folder, HINTS, vocabulary, output_size)
        self._links.store(folder / LINKS)
        self._hint_spans.store(folder / HINT_SPANS)
        vocabulary.save(folder / VOCABULARY)
        Facts(made_from, self._digest.hexdigest(), output_size).write(folder)

    def _report_skipped(self) -> None:
        name, limit, tally = self._encoder.name, self._encoder.max_length, self.tally
        count = tally.one_sided + tally.overlong
        reasons = f"{tally.one_sided:,} with an empty side and {tally.overlong:,} longer than --max-length {limit}"
        if count == tally.pairs:
            cause = f"all {count:,} pairs were skipped, {reasons}" if count else "it is empty"
            raise UserError(f"{name} has no usable pair: {cause}; check the files")
        if count:
            report(f"{name}: skipped {count:,} of {tally.pairs:,} pairs, {reasons}")

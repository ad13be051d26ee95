"""Reading ARPA language models as arrays of word ids."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import kernel
from mtkit.arrays.parsing import next_token, parse_float
from mtkit.arrays.vocabulary import Vocabulary, WordTable, add_word, find_word
from mtkit.streams import UserError
from mtkit.streams.reading import Block

LOWEST_LOG10 = -99.0  # What ARPA files write for a probability of zero.

_HEADING = re.compile(rb"\\(data|end|\d+-grams)[\\:]?[ \t]*\n", re.IGNORECASE)
_COUNT = re.compile(rb"^\s*ngram\s+(\d+)\s*=\s*(\d+)", re.MULTILINE | re.IGNORECASE)


class Ngrams(NamedTuple):
    words: np.ndarray  # int32 (n-grams, order)
    probabilities: np.ndarray  # float32 log10
    backoffs: np.ndarray  # float32 log10
    lines: np.ndarray  # int64: where each stands in the file


class ArpaReader:
    """Reads the header at once. Iterating gives the n-grams, lowest order first, and fills the vocabulary."""

    def __init__(self, blocks: Iterable[Block], name: str) -> None:
        self.name = name
        self.vocabulary = Vocabulary()
        self._sections = _sections(blocks)
        header = b""
        for heading, block in self._sections:
            if heading == "data":
                header += block.data
            elif heading:
                self._sections = chain([(heading, block)], self._sections)
                break
        counts = {int(order): int(count) for order, count in _COUNT.findall(header)}
        if not counts.get(1) or sorted(counts) != list(range(1, len(counts) + 1)):
            raise UserError(f"{name} is not an ARPA model: it lacks \\data\\ and n-gram counts; make one with train-lm")
        self.counts = [counts[order] for order in sorted(counts)]

    def __iter__(self) -> Iterator[Ngrams]:
        found, order, ended = [0] * len(self.counts), 1, False
        for heading, block in self._sections:
            ended = ended or heading == "end"
            if ended:
                continue
            if heading == "data" or not order <= int(heading.partition("-")[0]) <= len(self.counts):
                raise UserError(f"{self.name}, line {block.first_line - 1}: a heading is out of place; mend the file")
            order = int(heading.partition("-")[0])
            ngrams = self._parse(block, order)
            found[order - 1] += len(ngrams.words)
            if found[order - 1] > self.counts[order - 1]:
                break
            yield ngrams
        for order, (promised, count) in enumerate(zip(self.counts, found, strict=True), 1):
            if count != promised:
                raise UserError(
                    f"{self.name} promises {promised} {order}-grams but holds {'more' if count > promised else count}; "
                    "copy or train it again"
                )

    def _parse(self, block: Block, order: int) -> Ngrams:
        lines = block.data.count(b"\n")
        if order == 1:
            self.vocabulary.reserve(lines, len(block.data))
        ngrams = Ngrams(
            np.empty((lines, order), np.int32),
            np.empty(lines, np.float32),
            np.empty(lines, np.float32),
            np.empty(lines, np.int64),
        )
        data = np.frombuffer(block.data, np.uint8)
        count, bad_line = _parse_ngrams(self.vocabulary.table, data, block.first_line, ngrams)
        if bad_line:
            raise UserError(
                f"{self.name}, line {bad_line}: expected a log probability, {order} of the model's words and "
                "perhaps a back-off weight; mend the line, or train the model again"
            )
        return Ngrams(*(column[:count] for column in ngrams))


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[str, Block]]:
    """The text between headings, each piece with the heading above it."""
    heading = ""
    for line, data in blocks:
        start = 0
        for match in _HEADING.finditer(data):
            line_start = data.rfind(b"\n", 0, match.start()) + 1
            if not data[line_start : match.start()].strip():
                yield heading, Block(line, data[start:line_start])
                line += data.count(b"\n", start, match.end())
                heading, start = match[1].decode().lower(), match.end()
        yield heading, Block(line, data[start:])


@kernel
def _parse_ngrams(vocabulary: WordTable, data: np.ndarray, line: int, ngrams: Ngrams) -> tuple[int, int]:
    """How many n-grams were read, and the number of the line that is none, or 0."""
    order = ngrams.words.shape[1]
    count = position = 0
    while position < len(data):
        start, end = next_token(data, position)
        if start < end:
            probability, backoff = parse_float(data, start, end), 0.0
            for place in range(order):
                start, end = next_token(data, end)
                word = add_word(vocabulary, data, start, end) if order == 1 else find_word(vocabulary, data, start, end)
                if start == end or word < 0:
                    return count, line
                ngrams.words[count, place] = word
            start, end = next_token(data, end)
            if start < end:
                backoff = parse_float(data, start, end)
                start, end = next_token(data, end)
            if start < end or not probability < math.inf or not backoff < math.inf:
                return count, line
            ngrams.probabilities[count] = probability if probability > -math.inf else LOWEST_LOG10
            ngrams.backoffs[count] = backoff if backoff > -math.inf else LOWEST_LOG10
            ngrams.lines[count] = line
            count += 1
        position, line = end + 1, line + 1
    return count, 0

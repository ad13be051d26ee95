"""From text to the content of a codes file."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice

from mtkit.streams import FileName, Progress, UserError, read_blocks, report
from mtkit.text.subwords.bpe_learning import learn_merges
from mtkit.text.subwords.codes import format_merges

PIECES_PER_ROOT_OF_WORDS = 8
MOST_SUITABLE_SIZE = 10_000


def count_words(paths: Iterable[FileName]) -> dict[str, int]:
    counts: Counter[bytes] = Counter()
    with Progress("counting words") as progress:
        for path in paths:
            for block in read_blocks(path):
                counts.update(block.data.split())  # Bytes split at ASCII whitespace only.
                progress.advance(block.data.count(b"\n"))
    return {word.decode(): count for word, count in counts.items()}


def suitable_size(word_counts: Mapping[str, int]) -> int:
    """A network learns a piece only from many examples (Sennrich and Zhang 2019), so a small text gets few pieces."""
    size = min(round(PIECES_PER_ROOT_OF_WORDS * math.sqrt(sum(word_counts.values()))), MOST_SUITABLE_SIZE)
    return max(size, 2 * len(set("".join(word_counts))))  # SentencePiece counts the characters among its pieces.


def learn_codes(word_counts: Mapping[str, int], kind: str, size: int | None, min_frequency: int = 2) -> bytes:
    size = suitable_size(word_counts) if size is None else size
    if kind == "char":
        return format_merges([])
    if kind == "sentencepiece":
        from mtkit.text.subwords.unigram import learn_sentencepiece

        if not word_counts:
            raise UserError("the input has no words to learn pieces from; give tokenised text")
        return learn_sentencepiece(word_counts, size)
    merges = []
    with Progress("merging", size, "merges") as progress:
        for merge in islice(learn_merges(word_counts, min_frequency), size):
            merges.append(merge)
            progress.advance()
    if len(merges) < size:
        report(f"learnt {len(merges):,} merges of {size:,}: no other pair occurs {min_frequency} or more times")
    return format_merges(merges)

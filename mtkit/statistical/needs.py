"""What training a statistical system will take, told from the size of its text alone. No kernels are loaded here.

The factors were measured on Europarl, and for hierarchical rules on Multi30k. Text that repeats itself needs less.
"""

from typing import NamedTuple

from mtkit.streams import FileName, read_blocks
from mtkit.text.lengths import length_in_words

TOKENS_PER_WORD = 1.13  # Marks become tokens.
SAMPLED_BYTES = 1 << 14  # of each block

TEXT_COPIES = 8  # The recipe keeps the text after each of its steps, and the links.
# For each order from the unigrams up, in ten million tokens. Higher orders are like the last.
NGRAMS_PER_TOKEN = (0.01, 0.09, 0.3, 0.55, 0.72, 0.82, 0.87)
FURTHER_NGRAMS_PER_TOKEN = (2.1, 0.4)  # of a model of classes or operations, without pruning and with it
NGRAM_GROWTH = 0.88  # Heaps' law: their number is this power of the text's.
STORED_PER_NGRAM, SPILLED_PER_NGRAM = 46, 40  # bytes
STORED_PER_ROW = 130  # bytes, packed and as arrays
FILE_SHARE = 0.37  # of its size in memory, that a row takes in a temporary file
FIXED_MEMORY, USED_SHARE = 200 << 20, 0.6  # of --max-memory, at the peak
MEMORY_PER_WORD_TYPE = 1000  # bytes, for its spellings and numbers


class TableKind(NamedTuple):
    rows_per_token: float
    significant_share: float
    spilled_per_row: tuple[int, int]  # bytes while sorting, without pruning and with it


TABLES = {
    "phrases": TableKind(4.4, 0.15, (200, 140)),
    "rules": TableKind(35.0, 0.06, (200, 200)),
    "trees": TableKind(7.7, 0.11, (200, 200)),
}


class TextSize(NamedTuple):
    tokens: float
    bytes: int
    lines: int


class Needs(NamedTuple):
    rows: float
    ngrams: float
    disk: float  # bytes, as are the others
    temporary_disk: float
    memory: float


def size_of(path: FileName) -> TextSize:
    words, size, lines = 0.0, 0, 0
    for _, data in read_blocks(path):
        sample = data[:SAMPLED_BYTES]
        words += length_in_words(sample.decode(errors="ignore")) * len(data) / len(sample)
        size, lines = size + len(data), lines + data.count(b"\n")
    return TextSize(words * TOKENS_PER_WORD, size, lines)


def estimate_needs(
    source: TextSize, target: TextSize, mono: TextSize, table: str | None, prune_above: int | None, lm_order: int,
    max_memory: int, further_models: int = 0,
) -> Needs:
    """Without a `table`, or with an `lm_order` of 0, that part is left out."""
    kind = TABLES[table] if table else TableKind(0, 0, (0, 0))
    extracted = kind.rows_per_token * (source.tokens + target.tokens) / 2
    is_pruned = prune_above is not None and source.lines > prune_above
    rows = extracted * (kind.significant_share if is_pruned else 1)
    ngrams = [_ngrams(text.tokens, lm_order) for text in (target, mono)]
    further = further_models * _grown(FURTHER_NGRAMS_PER_TOKEN[is_pruned], target.tokens)
    disk = TEXT_COPIES * (source.bytes + target.bytes) + TEXT_COPIES / 2 * mono.bytes
    disk += STORED_PER_ROW * rows + STORED_PER_NGRAM * sum(ngrams)
    disk += 2 * STORED_PER_NGRAM * further  # The stages keep these as plain text too.
    working = max(kind.spilled_per_row[is_pruned] * extracted, SPILLED_PER_NGRAM * sum(ngrams))
    word_types = 40 * (source.tokens + target.tokens + mono.tokens) ** 0.5
    memory = FIXED_MEMORY + USED_SHARE * min(working, max_memory) + MEMORY_PER_WORD_TYPE * word_types
    return Needs(rows, sum(ngrams) + further, disk, FILE_SHARE * max(working - max_memory / 2, 0), memory)


def _ngrams(tokens: float, order: int) -> float:
    per_token = sum(NGRAMS_PER_TOKEN[:order]) + NGRAMS_PER_TOKEN[-1] * max(order - len(NGRAMS_PER_TOKEN), 0)
    return min(_grown(per_token, tokens), order * tokens)


def _grown(per_token: float, tokens: float) -> float:
    return per_token * 1e7 * (tokens / 1e7) ** NGRAM_GROWTH

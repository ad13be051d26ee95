"""Text in, ARPA file out, in bounded memory.

1. Sort a row for each word of the text by its context (`counting`).
2. Read them for the counts of counts, which fix the discounts (`smoothing`), and for the unigrams.
3. Read them again for the probabilities and backoff weights (`probabilities`).
4. Sort each order's n-grams by their last word. They came sorted by the words before it, nearest first,
   so they now stand in the same order as the contexts did, and each meets its backoff weight by position.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from mtkit.arrays.formatting import Spellings, spell
from mtkit.arrays.sorting import RowFormat, RowSorter
from mtkit.arrays.spool import Spool, Workspace
from mtkit.arrays.vocabulary import EncodedText, Vocabulary
from mtkit.formats.arpa_writer import format_ngrams, write_arpa
from mtkit.formats.escapes import escape_lm_word
from mtkit.lm.estimation.counting import END, SYMBOLS, UNKNOWN, find_ngrams, row_format, text_rows
from mtkit.lm.estimation.probabilities import Estimates, Estimator, estimate_block, estimate_unigrams
from mtkit.lm.estimation.smoothing import LARGEST_COUNT_USED, counts_of_counts, fixed_weights, kneser_ney
from mtkit.streams import FileName, Progress, UsageError, UserError, map_in_order, open_output, warn

DEFAULT_MEMORY = 2 << 30
_BATCH_LINES = 10_000
_MOST_BYTES_IN_A_RUN = 1 << 23


class Settings(NamedTuple):
    order: int
    smoothing: str = "kneser-ney"  # or "interpolated"
    weights: Sequence[float] | None = None  # of "interpolated", highest order first
    prune: Sequence[int] = (0,)  # from the unigrams up; the last goes for all higher orders
    prune_above: int = 0  # sentences; a shorter text keeps all its n-grams


class _Section(NamedTuple):
    """One order of the model."""

    ngrams: RowSorter
    backoffs: Spool


def train_language_model(
    lines: Iterable[str], path: FileName, order: int = 5, *, prune: Sequence[int] = (0,), threads: int = 1
) -> None:
    """Estimate a modified Kneser-Ney model from lines of tokens and write it to `path` as an ARPA file."""
    remaining = iter(lines)
    batches = iter(lambda: list(islice(remaining, _BATCH_LINES)), [])
    blocks = ("".join(line.replace("\n", " ") + "\n" for line in batch).encode() for batch in batches)
    write_model(blocks, path, Settings(order, prune=prune), Workspace(DEFAULT_MEMORY, threads))


def write_model(blocks: Iterable[bytes], path: FileName, settings: Settings, workspace: Workspace) -> None:
    """`blocks` are whole lines of tokens."""
    prune = _prune_by_order(settings)
    fixed = fixed_weights(settings.weights, settings.order) if settings.smoothing == "interpolated" else None
    with open_output(path) as file:
        vocabulary, rows = Vocabulary(), RowSorter(row_format(settings.order), workspace)
        rows.extend(partial(text_rows, order=settings.order), _encode(blocks, vocabulary, settings.order, workspace))
        if not len(vocabulary):
            raise UserError("the text has no words; give one tokenised sentence a line")
        counts, adjusted_counts, statistics = _gather_statistics(rows, len(SYMBOLS) + len(vocabulary))
        prune = prune if counts[END] > settings.prune_above else [0] * settings.order
        estimator = Estimator(fixed or kneser_ney(statistics), prune, uses_adjusted_counts=not fixed)
        sections = _estimate(estimator, rows, counts, adjusted_counts, workspace)
        rows.clear()
        spellings = spell([*SYMBOLS, *map(escape_lm_word, vocabulary.words())])
        sizes = [len(section.ngrams) for section in sections]
        with Progress("writing", sum(sizes), "n-grams") as progress:
            lines = (_lines(section, section is sections[-1], spellings, workspace, progress) for section in sections)
            write_arpa(file, sizes, lines)


def _prune_by_order(settings: Settings) -> list[int]:
    prune = list(settings.prune)
    if settings.order < 1:
        raise UsageError(f"the order must be at least 1, not {settings.order}")
    # An n-gram must not outlive its context or its suffix.
    if not 1 <= len(prune) <= settings.order or prune != sorted(prune):
        raise UsageError("give at most one pruning threshold for each order, from the unigrams up and never falling")
    return prune + prune[-1:] * (settings.order - len(prune))


def _encode(blocks: Iterable[bytes], vocabulary: Vocabulary, order: int, workspace: Workspace) -> Iterator[EncodedText]:
    """Batches of lines whose rows make a run, whatever the size of the blocks."""
    rows_in_a_run = min(workspace.largest_block_bytes, _MOST_BYTES_IN_A_RUN) // (4 * (order + 1))
    empty_lines = 0
    with Progress("counting") as progress:
        for block in blocks:
            text = vocabulary.encode(block)
            lines = len(text.starts) - 1
            step = max(lines * rows_in_a_run // (len(text.words) + lines), 1)
            for first in range(0, lines, step):
                starts = text.starts[first : first + step + 1]
                yield EncodedText(text.words[starts[0] : starts[-1]], starts - starts[0])
            empty_lines += int((np.diff(text.starts) == 0).sum())
            progress.advance(lines)
    if empty_lines and len(vocabulary):
        warn(f"each empty line, {empty_lines:,} in all, counts as a sentence of no words; remove them if they are not")


def _gather_statistics(rows: RowSorter, vocabulary_size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's count and adjusted count, and each order's counts of adjusted counts."""

    def of_block(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        orders = find_ngrams(block, vocabulary_size)
        counts = np.bincount(block[:, -2], block[:, -1], vocabulary_size).astype(np.int64)
        adjusted = np.bincount(orders[0].suffixes, minlength=vocabulary_size) if orders else counts
        by_order = [counts_of_counts(ngrams.adjusted_counts * ngrams.is_real) for ngrams in orders]
        return counts, adjusted, np.array([[0] * LARGEST_COUNT_USED, *by_order])

    results = rows.map_blocks(of_block)
    counts, adjusted, statistics = next(results)
    for more in results:
        counts, adjusted, statistics = counts + more[0], adjusted + more[1], statistics + more[2]
    statistics[0] = counts_of_counts(adjusted)
    return counts, adjusted, statistics


def _estimate(
    estimator: Estimator, rows: RowSorter, counts: np.ndarray, adjusted_counts: np.ndarray, workspace: Workspace
) -> list[_Section]:
    sections = [
        _Section(RowSorter(RowFormat(order + 1, key_columns=1, group_columns=1), workspace), Spool(1, workspace))
        for order in range(1, len(estimator.prune) + 1)
    ]
    probabilities, unigrams = estimate_unigrams(estimator, counts, adjusted_counts)
    sections[0].ngrams.add_sorted(unigrams)
    if counts[END] <= estimator.prune[0]:  # <s> is as rare as </s>, yet is kept, so it needs a backoff weight.
        sections[0].backoffs.append(np.zeros((1, 1), np.int32))

    def of_block(block: np.ndarray) -> list[Estimates]:
        orders = zip(sections[1:], estimate_block(estimator, probabilities, block), strict=True)
        return [found._replace(ngrams=section.ngrams.sort(found.ngrams)) for section, found in orders]

    with Progress("estimating", unit="n-grams") as progress:
        for orders in rows.map_blocks(of_block):
            for below, section, found in zip(sections, sections[1:], orders, strict=False):
                section.ngrams.add_sorted(found.ngrams)
                below.backoffs.append(found.backoffs)
                progress.advance(len(found.ngrams))
    return sections


def _lines(
    section: _Section, is_highest: bool, spellings: Spellings, workspace: Workspace, progress: Progress
) -> Iterator[np.ndarray]:
    def with_backoffs() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        used = 0
        for ngrams in section.ngrams.map_blocks(lambda block: block):
            backoffs = np.zeros(0 if is_highest else len(ngrams), np.int32)
            if not is_highest:
                is_context = (ngrams[:, 0] != END) & (ngrams[:, 0] != UNKNOWN)
                start, used = used, used + int(is_context.sum())
                backoffs[is_context] = section.backoffs.read(start, used)[:, 0]
            yield ngrams, backoffs.view(np.float32)
            progress.advance(len(ngrams))

    return map_in_order(lambda block: format_ngrams(spellings, *block), with_backoffs(), workspace.threads)

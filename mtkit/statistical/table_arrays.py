"""Turning text tables into arrays, a block at a time, so that memory does not grow with their size."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtkit.arrays.hashing import new_hash_table
from mtkit.arrays.limits import MOST_ROWS
from mtkit.arrays.sorting import RowFormat, RowSorter
from mtkit.arrays.spool import Workspace
from mtkit.arrays.store import growing_array
from mtkit.formats.table_reader import Rows
from mtkit.statistical.table_index import KEY_COLUMNS, hash_rows, index_rows, number_alike
from mtkit.streams import UserError

FIRST_ROW, END_ROW = KEY_COLUMNS, KEY_COLUMNS + 1
REORDERING_SCORES, PAIR_COLUMNS = 6, 2 * KEY_COLUMNS
SHARED_SCORE_ROWS = 1 << 19


class PhraseTable(NamedTuple):
    """Rows are in the order of the text."""

    by_source: np.ndarray  # an index: FIRST_ROW and END_ROW of each run of rows that has it
    starts: np.ndarray  # int64 (rows + 1, 2): into target and links
    target: np.ndarray  # int32
    links: np.ndarray  # uint8 (links, 2)
    scores: np.ndarray  # float32 (rows, scores)
    counts: np.ndarray  # uint8, capped
    longest: np.ndarray  # int64: the most words in a source, and in a target


class ReorderingTable(NamedTuple):
    by_pair: np.ndarray  # an index by source and then target; its last column is a row of `scores`
    scores: np.ndarray  # float32 (rows, 6). They are ratios of small counts, so most pairs share their row.


def save_phrase_table(folder: Path, name: str, blocks: Iterable[Rows], scores: int, workspace: Workspace) -> None:
    index = RowSorter(RowFormat(KEY_COLUMNS + 2, KEY_COLUMNS, KEY_COLUMNS), workspace)
    row_count, offsets, longest = 0, np.zeros((1, 2), np.int64), np.ones(2, np.int64)
    with (
        growing_array(folder / f"{name}.starts.npy", np.int64, (2,)) as add_starts,
        growing_array(folder / f"{name}.target.npy", np.int32) as add_target,
        growing_array(folder / f"{name}.links.npy", np.uint8, (2,)) as add_links,
        growing_array(folder / f"{name}.scores.npy", np.float32, (scores,)) as add_scores,
        growing_array(folder / f"{name}.counts.npy", np.uint8) as add_counts,
    ):
        add_starts(offsets)
        for rows in blocks:
            index.add_sorted(index.sort(_runs_of_sources(rows, row_count)))
            add_starts(rows.starts[1:, 1:] + offsets)
            add_target(rows.target)
            add_links(rows.links)
            add_scores(rows.scores)
            add_counts(np.nan_to_num(rows.counts).round().clip(0, 255))
            row_count, offsets = row_count + len(rows.scores), offsets + rows.starts[-1, 1:]
            longest = np.maximum(longest, np.diff(rows.starts[:, :2], axis=0).max(axis=0, initial=0))
            if row_count > MOST_ROWS:
                raise UserError("the table has over two billion rows; prune it, or use --filter")
    with growing_array(folder / f"{name}.longest.npy", np.int64) as add_longest:
        add_longest(longest)
    save_index(folder / f"{name}.by_source.npy", index)


def save_reordering_table(folder: Path, name: str, blocks: Iterable[Rows], workspace: Workspace) -> None:
    index = RowSorter(RowFormat(PAIR_COLUMNS + 1, PAIR_COLUMNS, PAIR_COLUMNS), workspace)
    seen, stored = new_hash_table(SHARED_SCORE_ROWS), 0
    with growing_array(folder / f"{name}.scores.npy", np.float32, (REORDERING_SCORES,)) as add_scores:
        for rows in blocks:
            numbers, is_new = np.empty(len(rows.scores), np.int32), np.empty(len(rows.scores), np.bool_)
            stored = number_alike(rows.scores.view(np.int32), seen, stored, numbers, is_new)
            add_scores(rows.scores[is_new])
            index.add_sorted(index.sort(index_rows(_hashes(rows), numbers[:, None])))
    save_index(folder / f"{name}.by_pair.npy", index)


def _hashes(rows: Rows) -> np.ndarray:
    hashes = np.empty((len(rows.scores), 2), np.int64)
    hash_rows(rows.source, rows.target, rows.starts, hashes)
    return hashes


def _runs_of_sources(rows: Rows, first_row: int) -> np.ndarray:
    sources = _hashes(rows)[:, 0]
    firsts = np.flatnonzero(np.diff(sources, prepend=~sources[:1]))
    bounds = np.append(firsts, len(sources)) + first_row
    return index_rows(sources[firsts, None], np.column_stack([bounds[:-1], bounds[1:]]))


def save_index(path: Path, index: RowSorter) -> None:
    with growing_array(path, np.int32, (index.format.columns,)) as append:
        for block in index.map_blocks(lambda rows: rows):
            append(block)

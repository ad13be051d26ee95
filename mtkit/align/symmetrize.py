"""Joining the links of the two directions with the heuristics of Koehn, Och and Marcu (2003)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtkit.align.joins import HEURISTICS
from mtkit.arrays.kernels import kernel, step
from mtkit.formats.links import Link

FORWARD, REVERSE, CHOSEN = 1, 2, 4
BOTH = FORWARD | REVERSE


class Links(NamedTuple):
    """The candidate links of pair `s` are entries `starts[s]` to `starts[s + 1]`, sorted by source, then target."""

    source: np.ndarray  # int32
    target: np.ndarray  # int32
    marks: np.ndarray  # uint8: the directions that propose the link, and whether it is CHOSEN
    starts: np.ndarray  # int64


def symmetrize(forward: Sequence[Sequence[Link]], reverse: Sequence[Sequence[Link]], how: str) -> list[list[Link]]:
    """Join the two directions' links, given source first, for each of many sentence pairs."""
    entries: list[tuple[int, int, int]] = []
    starts = [0]
    for forward_links, reverse_links in zip(forward, reverse, strict=True):
        marks = dict.fromkeys(forward_links, FORWARD)
        for link in reverse_links:
            marks[link] = marks.get(link, 0) | REVERSE
        entries += sorted((*link, mark) for link, mark in marks.items())
        starts.append(len(entries))
    source, target, votes = np.array(entries, np.int32).reshape(-1, 3).T.copy()
    links = Links(source, target, votes.astype(np.uint8), np.array(starts))
    choose(links, how)
    return chosen_links(links)


def choose(links: Links, how: str) -> None:
    """Mark as CHOSEN the links that a heuristic, or one direction alone, keeps."""
    if how in ("forward", "reverse", "union"):
        wanted = {"forward": FORWARD, "reverse": REVERSE, "union": BOTH}[how]
        links.marks[links.marks & wanted != 0] |= CHOSEN
        return
    if how not in HEURISTICS:
        raise ValueError(f"'{how}' is not one of {', '.join(HEURISTICS)}")
    links.marks[links.marks == BOTH] |= CHOSEN
    if how != "intersect":
        free_words = {"grow-diag": 0, "grow-diag-final": 1, "grow-diag-final-and": 2}[how]
        linked = np.zeros((2, max(links.source.max(initial=0), links.target.max(initial=0)) + 1), np.int64)
        _grow_all(links, free_words, linked)


def chosen_links(links: Links) -> list[list[Link]]:
    kept = np.flatnonzero(links.marks & CHOSEN)
    flat = list(zip(links.source[kept].tolist(), links.target[kept].tolist(), strict=True))
    starts = np.searchsorted(kept, links.starts).tolist()
    return [flat[start:end] for start, end in zip(starts, starts[1:], strict=False)]


@kernel
def _grow_all(links: Links, free_words: int, linked: np.ndarray) -> None:
    """`linked[side, position]` equals the end of the current pair's entries once that word has a link."""
    for pair in range(len(links.starts) - 1):
        start, end = links.starts[pair], links.starts[pair + 1]
        for entry in range(start, end):
            if links.marks[entry] & CHOSEN:
                _take(links, entry, linked, end)
        _grow_diagonally(links, start, end, linked)
        for direction in range(FORWARD, REVERSE + 1):
            for entry in range(start, end):
                if links.marks[entry] & direction and 0 < free_words <= _count_free(links, entry, linked, end):
                    _take(links, entry, linked, end)


@step
def _grow_diagonally(links: Links, start: int, end: int, linked: np.ndarray) -> None:
    growing = True
    while growing:
        growing = False
        for entry in range(start, end):
            if _count_free(links, entry, linked, end) and _touches_chosen(links, entry, start, end):
                _take(links, entry, linked, end)
                growing = True


@step
def _touches_chosen(links: Links, entry: int, start: int, end: int) -> bool:
    other = entry
    while other > start and links.source[other - 1] >= links.source[entry] - 1:
        other -= 1
    while other < end and links.source[other] <= links.source[entry] + 1:
        if links.marks[other] & CHOSEN and abs(links.target[other] - links.target[entry]) <= 1:
            return True
        other += 1
    return False


@step
def _count_free(links: Links, entry: int, linked: np.ndarray, end: int) -> int:
    return int(linked[0, links.source[entry]] != end) + int(linked[1, links.target[entry]] != end)


@step
def _take(links: Links, entry: int, linked: np.ndarray, end: int) -> None:
    links.marks[entry] |= CHOSEN
    linked[0, links.source[entry]] = linked[1, links.target[entry]] = end

"""From the two directions' posteriors to links, and from links to text."""

import numpy as np

from mtkit.align.lattice import Lattice
from mtkit.align.symmetrize import CHOSEN, FORWARD, REVERSE, Links, choose
from mtkit.arrays.kernels import inlined, kernel, step

THRESHOLD = 0.45  # under a half, so that one direction that is sure can give a word a second link
LONGEST_LINK = len("999-999 ")
SPACE, HYPHEN, NEWLINE, ZERO = b" -\n0"


def decide(forward: Lattice, reverse: Lattice, how: str) -> Links:
    """`how` is one of `JOINS`."""
    marks = np.zeros(len(reverse.cells), np.uint8)
    _mark(forward, reverse, THRESHOLD if how == "posterior" else 0.0, marks)
    cells = np.flatnonzero(marks)
    starts = np.searchsorted(cells, reverse.cell_starts)
    pairs = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    source, target = np.divmod(cells - reverse.cell_starts[pairs], np.diff(reverse.given_starts)[pairs])
    links = Links(source.astype(np.int32), target.astype(np.int32), marks[cells], starts)
    if how != "posterior":
        choose(links, how)
    return links


def link_lines(links: Links) -> list[str]:
    text = np.empty(LONGEST_LINK * len(links.marks) + len(links.starts), np.uint8)
    return text[: _write_links(links, text)].tobytes().decode().split("\n")[:-1]


@kernel
def _mark(forward: Lattice, reverse: Lattice, threshold: float, marks: np.ndarray) -> None:
    """Choose the cells whose mean posterior is over a threshold; without one, mark each word's likeliest link."""
    for pair in range(len(reverse.cell_starts) - 1):
        start = reverse.cell_starts[pair]
        sources = forward.given_starts[pair + 1] - forward.given_starts[pair]
        targets = reverse.given_starts[pair + 1] - reverse.given_starts[pair]
        if threshold:
            for i in range(sources):
                for j in range(targets):
                    cell = np.uint64(start + i * targets + j)
                    if forward.cells[np.uint64(start + j * sources + i)] + reverse.cells[cell] > 2 * threshold:
                        marks[cell] = CHOSEN
        else:
            for j in range(targets):
                i = _likeliest(forward, pair, j, sources)
                if i >= 0:
                    marks[start + i * targets + j] |= FORWARD
            for i in range(sources):
                j = _likeliest(reverse, pair, i, targets)
                if j >= 0:
                    marks[start + i * targets + j] |= REVERSE


@step
def _likeliest(lattice: Lattice, pair: int, emitted: int, width: int) -> int:
    """The position of the given word, or -1 for none. A tie goes to the earliest word."""
    best, most = -1, 0.9999 * lattice.null[lattice.emitted_starts[pair] + emitted]
    row = lattice.cell_starts[pair] + emitted * width
    for given in range(width):
        if lattice.cells[np.uint64(row + given)] > most:
            best, most = given, lattice.cells[np.uint64(row + given)]
    return best


@kernel
def _write_links(links: Links, text: np.ndarray) -> int:
    size = 0
    for pair in range(len(links.starts) - 1):
        line_start = size
        for entry in range(links.starts[pair], links.starts[pair + 1]):
            if links.marks[entry] & CHOSEN:
                size = _write_position(links.source[entry], HYPHEN, text, size)
                size = _write_position(links.target[entry], SPACE, text, size)
        size = max(size, line_start + 1)
        text[size - 1] = NEWLINE
    return size


@inlined
def _write_position(position: int, separator: int, text: np.ndarray, size: int) -> int:
    end = size + 1 + (position >= 10) + (position >= 100)
    for place in range(end - 1, size - 1, -1):
        text[place] = ZERO + position % 10
        position //= 10
    text[end] = separator
    return end + 1

"""Bilingual dictionaries: source, target, then optionally p(target | source) and p(source | target), in columns."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mtkit.streams import FileName, read_lines, write_lines


class Entry(NamedTuple):
    source: str
    target: str
    forward: float = 1.0  # p(target | source)
    reverse: float = 1.0  # p(source | target)


def write_lexicon(entries: Iterable[Entry], path: FileName) -> None:
    write_lines((f"{source}\t{target}\t{forward:.4g}\t{reverse:.4g}" for source, target, forward, reverse in entries), path)


def read_lexicon(path: FileName) -> Iterator[Entry]:
    for line in read_lines(path):
        source, target, *numbers = line.split("\t")
        yield Entry(source, target, *map(float, numbers))

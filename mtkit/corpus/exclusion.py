"""Keeping test sentences out of training data."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

import regex

from mtkit.corpus.cleaning import Check, Pair
from mtkit.formats.recognition import format_of, holds_two_languages, suffix_of
from mtkit.formats.tables.delimited import OneColumnError
from mtkit.formats.tables.opening import read_cells
from mtkit.formats.tables.sheets import NEXT_ITEM
from mtkit.formats.unit_files import read_units
from mtkit.formats.units import Languages
from mtkit.streams import FileName, read_lines
from mtkit.text.untagging import without_tags

_IGNORED = regex.compile(r"&#?\w+;|[^\p{L}\p{M}\p{N}]")
_SEPARATOR = regex.compile(r"\t| \|\|\| ")
_TABLES = (".csv", ".json", ".jsonl", ".ndjson")  # Under any other name, a comma is part of a sentence.


class Withheld:
    """The sentences of named sets. It notes which of them it meets in a stream too large to keep."""

    def __init__(self, sets: Mapping[str, Iterable[str]]) -> None:
        self._sets = {name: [wording(each) for each in sentences if each.strip()] for name, sentences in sets.items()}
        self._wordings = {each for of_set in self._sets.values() for each in of_set}
        self._met: set[str] = set()

    def meets(self, sentence: str) -> bool:
        if is_withheld := bool(self._wordings) and (key := wording(sentence)) in self._wordings:
            self._met.add(key)
        return is_withheld

    def overlaps(self, what: str) -> list[str]:
        """Such as "3 of the 100 test sources", for each set of which some were met."""
        counts = {name: sum(each in self._met for each in of_set) for name, of_set in self._sets.items()}
        return [f"{count:,} of the {len(self._sets[name]):,} {name} {what}" for name, count in counts.items() if count]


def excluded(paths: Iterable[FileName], languages: Languages) -> Check:
    """Drops a pair if either side is a line, a cell or a segment of one of the files."""
    keys = {wording(text) for path in paths for text in _texts_in(path, languages) if text.strip()}

    def drops(pair: Pair) -> bool:
        return wording(pair.source) in keys or wording(pair.target) in keys

    return Check("found in --exclude", lambda pairs: map(drops, pairs))


def _texts_in(path: FileName, languages: Languages) -> Iterator[str]:
    if holds_two_languages(path):
        yield from (text for unit in read_units(path, languages) for text in (unit.source, unit.target))
        return
    is_workbook = format_of(path) == "workbook"
    if is_workbook or suffix_of(path) in _TABLES:
        with suppress(OneColumnError):
            yield from (text for _, cells in read_cells(path) for cell in cells for text in cell.split(NEXT_ITEM))
    if not is_workbook:
        yield from (text for line in read_lines(path) for text in {line, *_SEPARATOR.split(line)})


def wording(sentence: str) -> str:
    """Only the letters and digits, so that raw text matches its lower-cased, tokenised, escaped or tagged form."""
    text = unicodedata.normalize("NFKC", without_tags(sentence)).casefold()
    return _IGNORED.sub("", text) or "".join(sentence.split())

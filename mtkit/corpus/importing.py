"""Sentence pairs out of translation memories, localisation files, test sets and tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtkit.formats import wmt
from mtkit.formats.units import Languages, Unit, format_of, read_units, suffix_of
from mtkit.streams import FileName, UserError, name_of, warn

KEPT, FUZZY, NO_TARGET, NO_SOURCE = "kept", "marked fuzzy or for review", "with no target", "with no source"

_LINE_BREAK = re.compile(r"[\t\n\r][ \t\n\r]*")


class Source(NamedTuple):
    name: str
    units: Iterator[Unit]


class Importer:
    """Counts what becomes of each unit."""

    def __init__(self, source: str, target: str, keep_codes: bool = False) -> None:
        self._source, self._target, self._keep_codes = source, target, keep_codes
        self.outcomes: Counter[str] = Counter()

    def pairs(self, paths: Sequence[FileName]) -> Iterator[tuple[str, str]]:
        """Each side on one line. A file without pairs is an error, unless another has some."""
        barren = []
        for name, units in self._sources(paths):
            outcomes: Counter[str] = Counter()
            for unit in units:
                source, target = _on_one_line(unit.source), _on_one_line(unit.target)
                outcome = NO_TARGET if not target else NO_SOURCE if not source else FUZZY if unit.fuzzy else KEPT
                outcomes[outcome] += 1
                if outcome == KEPT:
                    yield source, target
            self.outcomes += outcomes
            if not outcomes[KEPT]:
                barren.append(self._why_barren(name, outcomes))
        if not self.outcomes[KEPT]:
            raise UserError(f"{barren[0]}; give a file with finished translations")
        for message in barren:
            warn(message)

    def summary(self) -> str:
        skipped = _skipped(self.outcomes) or "none"
        return f"imported {self.outcomes[KEPT]:,} of {self.outcomes.total():,} units; skipped {skipped}"

    def _sources(self, paths: Sequence[FileName]) -> Iterator[Source]:
        languages = Languages(self._source, self._target)
        sgml = [path for path in paths if suffix_of(path) in wmt.SGML_SUFFIXES]
        for position, path in enumerate(paths):
            if path not in sgml:
                is_wmt = format_of(path) == wmt.XML_ROOT
                units = wmt.read_wmt_xml(path, languages) if is_wmt else read_units(path, languages, self._keep_codes)
                yield Source(name_of(path), units)
            elif position == paths.index(sgml[0]):
                yield Source(" with ".join(map(name_of, sgml)), wmt.read_wmt_sgml(sgml, self._source, self._target))

    @staticmethod
    def _why_barren(name: str, outcomes: Counter[str]) -> str:
        if not outcomes:
            return f"{name} has no translation units"
        if outcomes[NO_TARGET] == outcomes.total():
            return f"{name} has no target side: none of its {outcomes.total():,} units is translated"
        return f"{name} has no usable unit ({_skipped(outcomes)})"


def _skipped(outcomes: Counter[str]) -> str:
    return ", ".join(f"{outcomes[reason]:,} {reason}" for reason in (FUZZY, NO_TARGET, NO_SOURCE) if outcomes[reason])


def _on_one_line(text: str) -> str:
    return " ".join(piece.rstrip(" ") for piece in _LINE_BREAK.split(text)).strip()

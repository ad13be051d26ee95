"""Lexicons: source word, target word, p(target | source) and p(source | target), separated by tabs."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, NamedTuple

from mtkit.streams import FileName, UserError, name_of, read_lines
from mtkit.streams.reading import is_regular_file, is_standard_stream


class Entry(NamedTuple):
    source: str
    target: str
    forward: float = 1.0  # p(target | source)
    reverse: float = 1.0  # p(source | target)


def write_lexicon(entries: Iterable[Entry], file: IO[bytes]) -> None:
    file.writelines("{}\t{}\t{:.4g}\t{:.4g}\n".format(*entry).encode() for entry in entries)


def read_lexicon(path: FileName) -> Iterator[Entry]:
    """A probability that is left out is 1."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            if not (entry := _parse(line)):
                raise UserError(
                    f"{name_of(path)}, line {number}: expected a source word, a target word and their probabilities, "
                    "separated by tabs; make the file with align --lexicon"
                )
            yield entry


def read_dictionary(path: FileName) -> list[Entry]:
    """A lexicon, or a user's own list of translations in any form that `read_units` knows."""
    from mtkit.formats.units import Languages, read_units

    if _has_probabilities(path):
        return list(read_lexicon(path))
    return [Entry(unit.source, unit.target) for unit in read_units(path, Languages()) if not unit.fuzzy]


def _has_probabilities(path: FileName) -> bool:
    if is_standard_stream(path) or not is_regular_file(path):  # A pipe cannot be read twice.
        return False
    first = next((line for line in read_lines(path) if line.strip()), "")
    return first.strip().count("\t") > 1 and _parse(first) is not None


def _parse(line: str) -> Entry | None:
    fields = [field.strip(" ") for field in line.rstrip("\t ").split("\t")]
    with suppress(ValueError):
        probabilities = [float(field) for field in fields[2:]]
        if 2 <= len(fields) <= 4 and all(0 <= probability <= 1 for probability in probabilities):
            return Entry(fields[0], fields[1], *probabilities)
    return None

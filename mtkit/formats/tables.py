"""Two languages out of a CSV or TSV table, as spreadsheets, term tools and corpus tools save them.

The first lines decide the separator, the quoting and the columns; the rest is streamed.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from mtkit.formats.languages import LanguageChooser, base_language, find_language, language_code
from mtkit.formats.units import Languages, Unit, suffix_of
from mtkit.streams import FileName, UserError, name_of, read_lines
from mtkit.streams.reading import MAX_LINE_CHARACTERS

SAMPLE_LINES = 1000
HEADER_ROWS = 10  # how far down, past titles and notes, a header may stand
BARS = "|||"
SEPARATORS = ("\t", BARS, ";", ",", "|")  # Among equally regular ones the first wins, being rarer inside text.

_HEADING_FILLER = re.compile(r"(?i)(?<![^\W_])(?:terms?|text|segment|sentence|phrase|word|translation)(?![^\W_])")
_SOURCE_HEADINGS = ("source", "src", "original", "term", "source language")
_TARGET_HEADINGS = ("target", "tgt", "trg", "translation", "translated", "target language")
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]|"")*"(?![^\t\n])')

Row = tuple[int, list[str]]  # line number, cells


class Columns(NamedTuple):
    source: int
    targets: Sequence[int]
    header: Row = (0, [])


def read_table(path: FileName, languages: Languages, of_terms: bool = False) -> Iterator[Unit]:
    """In a table `of_terms`, quotation marks are never text, and a tab may add a comment to any row."""
    name, (separator, rows) = name_of(path), _open_table(path, of_terms)
    top = list(islice(rows, HEADER_ROWS))
    if not top:
        return
    columns = _named_columns(top, languages, name) or _first_columns(top)
    header_line, header = columns.header
    usual = Counter(len(cells) for _, cells in top if len(cells) > 1).most_common(1)
    width = len(header) or max([columns.targets[0] + 1, *(width for width, _ in usual)])
    for number, cells in chain(top, rows):
        if any(cells[width:]) and (header or separator != "\t" or not of_terms):
            raise UserError(
                f"{name}, line {number}: {len(cells)} fields, where the table has {width}; "
                f"put quotation marks around text that holds {separator!r}"
            )
        if number > header_line and cells != header:
            cells += [""] * (width - len(cells))
            targets = [cells[column] for column in columns.targets if cells[column]]
            yield from (Unit(cells[columns.source], target) for target in targets or [""])


def read_cells(path: FileName) -> Iterator[Row]:
    """The rows of a table whose columns are not languages."""
    return _open_table(path, of_terms=False)[1]


def _open_table(path: FileName, of_terms: bool) -> tuple[str, Iterator[Row]]:
    """Its separator and its rows."""
    name, lines = name_of(path), read_lines(path)
    sample = list(islice(lines, SAMPLE_LINES))
    if not any(line.strip() for line in sample):
        sample += list(lines)
    if len(sample) == 1:  # Spreadsheets on the Mac can still end rows with a carriage return alone.
        sample = sample[0].split("\r")
    quoted_tabs = of_terms or quotes_its_cells("\n".join(sample))
    separator = _separator(sample, quoted_tabs, name)
    return separator, _rows(chain(sample, lines), separator, quoted_tabs, name)


def _rows(lines: Iterable[str], separator: str, quoted_tabs: bool, name: str) -> Iterator[Row]:
    """Those that are not empty, with their cells trimmed."""
    for number, cells in _split(lines, separator, quoted_tabs, name):
        cells = [cell.strip() for cell in cells]
        if any(cells) and not (number == 1 and cells[0].lower().startswith("sep=")):
            yield number, cells


def _split(lines: Iterable[str], separator: str, quoted_tabs: bool, name: str) -> Iterator[Row]:
    if separator == BARS or separator == "\t" and not quoted_tabs:
        pattern = re.compile(r"(?:^| )\|\|\|(?= |$)" if separator == BARS else "\t")
        yield from enumerate(map(pattern.split, lines), 1)
        return
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    # A space typed after a closing quotation mark is harmless, but strict parsing would refuse it.
    padding = re.compile(rf'(?<=[^"{separator} ]") +(?=[{separator}]|$)(?=(?:[^"]*"[^"]*")*[^"]*$)')
    tidy = (padding.sub("", line) if line.count('"') % 2 == 0 else line for line in lines)
    reader = csv.reader((f"{line}\n" for line in tidy), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{name}, line {number}: not valid CSV ({error}); quote the whole field, and double each \" inside it"
        ) from None


def quotes_its_cells(text: str) -> bool:
    """Whether tab-separated text came from a spreadsheet. In a corpus, quotation marks are part of the sentences."""
    quoted, rest = _QUOTED_CELL.findall(text), _QUOTED_CELL.sub("", text)
    needed = any('"' in cell[1:-1] or "\n" in cell or "\t" in cell for cell in quoted)
    return '"' not in rest and (needed or len(quoted) > 2 and not rest.strip())


def _separator(sample: Sequence[str], quoted_tabs: bool, name: str) -> str:
    def regularity(separator: str) -> int:
        """How many rows have the commonest number of fields; any number, for tabs."""
        widths: Counter[int] = Counter()
        with suppress(UserError):
            for _, cells in _rows(sample, separator, quoted_tabs, name):
                widths[min(len(cells), 2) if separator == "\t" else len(cells)] += 1
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(SEPARATORS, key=regularity)
    # Sentences have commas too, so a file named as tab-separated must show another separator on nearly every line.
    needed = 0.7 * sum(map(bool, map(str.strip, sample))) if suffix_of(name) == ".tsv" and best != "\t" else 0
    if regularity(best) <= needed and any(_rows(sample, ",", quoted_tabs, name)):
        raise UserError(f"{name} has only one column; put a tab, comma or semicolon between source and target")
    return best


def _named_columns(top: Sequence[Row], languages: Languages, name: str) -> Columns | None:
    first = next((row for row in top if sum(map(bool, row[1])) > 1), None)
    for row in top:
        labels = [_HEADING_FILLER.sub("", cell).strip(" _-:#()") or cell for cell in row[1]]
        labels = [f"{label})" if label.count("(") > label.count(")") else label for label in labels]
        if columns := _both_languages(labels, languages, row):
            return columns
        if row is first and (columns := _any_languages(labels, languages, row, name) or _by_role(labels, row)):
            return columns
    return None


def _both_languages(labels: list[str], languages: Languages, row: Row) -> Columns | None:
    if not (languages.source and languages.target):
        return None
    source, target = find_language(languages.source, labels), find_language(languages.target, labels)
    if source is None or target is None or source == target:
        return None
    return Columns(source, [column for column, label in enumerate(labels) if label == labels[target]], row)


def _any_languages(labels: list[str], languages: Languages, row: Row, name: str) -> Columns | None:
    # "id" is also the code of Indonesian.
    named = [label if language_code(label) and label.lower() != "id" else "" for label in labels]
    if len({base_language(label) for label in named if label}) < 2:
        return None
    chooser = LanguageChooser(name, *languages)
    source, target = chooser.choose(named)
    chooser.require_both()
    return None if source is None or target is None else Columns(source, [target], row)


def _by_role(labels: list[str], row: Row) -> Columns | None:
    roles = [label.lower() for label in labels]
    source, target = (next((roles.index(role) for role in headings if role in roles), None)
                      for headings in (_SOURCE_HEADINGS, _TARGET_HEADINGS))
    return None if source is None or target is None else Columns(source, [target], row)


def _first_columns(top: Sequence[Row]) -> Columns:
    """The first two that are in use, passing over one that only numbers the rows."""
    rows = [cells for _, cells in top if sum(map(bool, cells)) > 1] or [["source", "target"]]
    used = sorted({column for cells in rows for column, cell in enumerate(cells) if cell})
    if len(used) > 2 and all(cells[used[0]].isdecimal() for cells in rows):
        del used[0]
    return Columns(used[0], [used[1]])

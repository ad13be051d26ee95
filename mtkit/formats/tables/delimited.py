"""Splitting lines into cells. The first lines decide the separator and the quoting."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from mtkit.formats.recognition import suffix_of
from mtkit.formats.tables.sheets import Row, Sheet
from mtkit.streams import UserError
from mtkit.streams.reading import MAX_LINE_CHARACTERS

BARS = "|||"
SEPARATORS = ("\t", BARS, ";", ",", "|")  # Among equally regular ones the first wins, being rarer inside text.
TITLE_LINES = 10

_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]|"")*"(?![^\t\n])')


class OneColumnError(UserError):
    """No separator divides the lines."""


def read_delimited(sample: Sequence[str], rest: Iterable[str], name: str, quoted_tabs: bool) -> Sheet:
    quoted_tabs = quoted_tabs or _quotes_its_cells("\n".join(sample))
    separator = _separator(sample, quoted_tabs, name)
    rows = _rows(chain(sample, rest), separator, quoted_tabs, name)
    is_verbatim = separator == BARS or separator == "\t" and not quoted_tabs
    return Sheet(name, rows, separator, is_verbatim, _prose_lines(sample, separator))


def _prose_lines(sample: Sequence[str], separator: str) -> list[int]:
    """In "Our terms, second edition" a space follows the comma, as it does not in the rows below."""
    tight = re.compile(rf"{re.escape(separator)}[^ {re.escape(separator)}]")
    first_row = next((number for number, line in enumerate(sample[:TITLE_LINES], 1) if tight.search(line)), 0)
    below = [line for line in sample[first_row:] if line.strip(f"{separator} ")]
    return list(range(1, first_row)) if separator in ",;" and all(map(tight.search, below[:1])) else []


def _rows(lines: Iterable[str], separator: str, quoted_tabs: bool, name: str) -> Iterator[Row]:
    """Those that are not empty, with their cells trimmed."""
    for number, cells in _split(lines, separator, quoted_tabs, name):
        cells = [cell.rstrip("\0").strip() for cell in cells]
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


def _quotes_its_cells(text: str) -> bool:
    """Whether tab-separated text came from a spreadsheet. In a corpus, quotation marks are part of the sentences."""
    quoted, rest = _QUOTED_CELL.findall(text), _QUOTED_CELL.sub("", text)
    needed = any('"' in cell[1:-1] or "\n" in cell or "\t" in cell for cell in quoted)
    # Excel also quotes each cell that has a comma, though here a comma separates nothing.
    for_commas = bool(quoted) and all("," in cell for cell in quoted) and "," not in rest
    return '"' not in rest and (needed or for_commas or len(quoted) > 2 and not rest.strip())


def _separator(sample: Sequence[str], quoted_tabs: bool, name: str) -> str:
    def regularity(separator: str) -> int:
        """How many rows have the commonest number of fields; any number, for tabs."""
        widths: Counter[int] = Counter()
        with suppress(UserError):
            for _, cells in _rows(sample, separator, quoted_tabs, name):
                widths[min(len(cells), 2) if separator == "\t" else len(cells)] += 1
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(SEPARATORS, key=regularity)
    # Sentences have commas too, so unless the file is named as CSV they must be on nearly every line past the titles.
    titles = next((position for position, line in enumerate(sample[:TITLE_LINES]) if best in line), 0)
    lines = sum(bool(line.strip(f" {best}")) for line in sample[titles:])
    is_in_doubt = best not in ("\t", BARS) and suffix_of(name) != ".csv"
    needed = 0.7 * lines if is_in_doubt and (lines > 1 or not titles) else float(is_in_doubt)
    if regularity(best) <= needed and any(_rows(sample, ",", quoted_tabs, name)):
        raise OneColumnError(f"{name} has only one column; put a tab, comma or semicolon between source and target")
    return best

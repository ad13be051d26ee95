"""Reading parallel text, from one file per column or from the columns of one stream."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice

from mtkit.streams.errors import UsageError, UserError
from mtkit.streams.progress import warn
from mtkit.streams.reading import (
    BATCH_LINES,
    COMPRESSED_SUFFIXES,
    FileName,
    is_regular_file,
    is_standard_stream,
    name_of,
    read_batches,
    read_blocks,
    read_lines,
)

Row = tuple[str, ...]

# The spaces around the bars may be gone where an editor trimmed a line with an empty side.
_BARS = re.compile(r"(?:^| )\|\|\|(?= |$)")
_OTHER_FORMAT = re.compile(
    r"(?i)\.(?:csv|xls[xm]|jsonl?|tmx|tbx|xlf|(?:sdl|mq)?xliff|xml|sgml?|pot?|g?mo|arb|ya?ml|strings|properties)"
    rf"(?:{'|'.join(map(re.escape, COMPRESSED_SUFFIXES))})?\Z"
)


def read_rows(paths: Sequence[FileName], columns: int = 2) -> Iterator[Row]:
    """A BITEXT argument, row by row: one path per column, or one path (or none, for stdin) holding them all."""
    for batch in read_row_batches(paths, columns):
        yield from batch


def read_row_batches(paths: Sequence[FileName], columns: int = 2, size: int = BATCH_LINES) -> Iterator[list[Row]]:
    """The rows of `read_rows`, batched as by `read_batches`."""
    is_other_format = columns == 2 and bool(paths) and all(_OTHER_FORMAT.search(str(path)) for path in paths)
    if len(paths) <= 1:
        batches = _split_columns(paths[0] if paths else None, columns, size)
        return _pointing_to_import(paths[0], batches) if is_other_format else batches
    if len(paths) != columns:
        raise UsageError(f"got {len(paths)} files; give {columns}, or one with {columns} tab-separated columns")
    if is_other_format:
        warn(f"{paths[0]} and {paths[1]} are read line by line, markup and all; to pair their texts, run import-corpus")
    return _zip_files(paths, size)


def read_parallel(*paths: FileName) -> Iterator[Row]:
    """The lines of any number of files side by side."""
    for batch in _zip_files(paths, BATCH_LINES):
        yield from batch


def format_row(*fields: str) -> str:
    return "\t".join(field.replace("\t", " ") for field in fields)


def require_same_length(paths: Sequence[FileName], line_counts: Sequence[int]) -> None:
    for path, count in zip(paths, line_counts, strict=True):
        if count != line_counts[0]:
            raise UserError(
                f"{name_of(paths[0])} has {_lines(line_counts[0])} but {name_of(path)} has {_lines(count)}; "
                "parallel files must match line by line"
            )


def _lines(count: int) -> str:
    return "1 line" if count == 1 else f"{count} lines"


def _zip_files(paths: Sequence[FileName], size: int) -> Iterator[list[Row]]:
    if sum(map(is_standard_stream, paths)) > 1:
        raise UsageError("only one of the parallel files can be standard input")
    # Counting first is cheap, and stops the tool before it has written or trained anything.
    if all(not is_standard_stream(path) and is_regular_file(path) for path in paths):
        require_same_length(paths, [sum(block.data.count(b"\n") for block in read_blocks(path)) for path in paths])
    batches, others = read_batches(paths[0], size), [read_lines(path) for path in paths[1:]]
    counts = [0] * len(paths)
    for batch in batches:
        columns = [batch, *(list(islice(lines, len(batch))) for lines in others)]
        counts = [count + len(column) for count, column in zip(counts, columns, strict=True)]
        if min(counts) < counts[0]:
            break
        yield list(zip(*columns, strict=True))
    surplus = [sum(map(len, batches)), *(sum(1 for _ in lines) for lines in others)]
    require_same_length(paths, [count + extra for count, extra in zip(counts, surplus, strict=True)])


def _pointing_to_import(path: FileName, batches: Iterator[list[Row]]) -> Iterator[list[Row]]:
    """The name alone refuses nothing, since a file that is named .csv often has tabs."""
    try:
        yield from batches
    except UserError as error:
        cause = str(error).rpartition("; ")[0] or error
        raise UserError(
            f"{cause}; this tool reads only plain parallel text, so first run: "
            f"import-corpus {shlex.quote(str(path))} --src LANG --tgt LANG"
        ) from None


def _split_columns(path: FileName, columns: int, size: int) -> Iterator[list[Row]]:
    uses_tabs: bool | None = None
    number = 0
    for batch in read_batches(path, size):
        rows = []
        for line in batch:
            number += 1
            if not line.strip(" \t\r\f\v"):
                rows.append(("",) * columns)
                continue
            if uses_tabs is None:
                uses_tabs = "\t" in line
            fields = line.split("\t") if uses_tabs else [field.strip(" ") for field in _BARS.split(line)]
            if len(fields) != columns:
                separator = "tabs" if uses_tabs else "' ||| '"
                raise UserError(
                    f"{name_of(path)}, line {number}: expected {columns} fields separated by {separator}, "
                    f"found {len(fields)}; mend the line, or give {columns} tab-separated columns or {columns} files"
                    + ", or convert a table or another format with import-corpus" * (columns == 2)
                )
            rows.append(tuple(fields))
        yield rows

"""What a DATA argument names: a prefix that each language's file shares, or one file with both."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from mtkit.formats.languages import find_language
from mtkit.formats.tables import SAMPLE_LINES, quotes_its_cells
from mtkit.formats.units import format_of, suffix_of
from mtkit.streams import UserError, read_lines, read_rows, report
from mtkit.streams.reading import COMPRESSED_SUFFIXES

_ROLES = ("src", "ref")  # as in newstest2009-src.fr.sgm


class Languages(NamedTuple):
    source: str
    target: str


def files_of(data: str, languages: Languages) -> list[str]:
    """The one or two files, which exist and can be read more than once."""
    if os.path.exists(data) and not os.path.isdir(data):
        _refuse_if_one_side(data, languages)
        return [rereadable(data)]
    if languages.source == languages.target:
        raise UserError(f"{data} is not a file, and a prefix needs two language names; give one tab-separated file")
    sgml = [_plain_or_compressed(f"{data}-{role}.{side}.sgm") for role, side in zip(_ROLES, languages, strict=True)]
    if all(sgml):
        return [rereadable(path) for path in sgml]
    prefix = data if data.endswith(".") else f"{data}."  # The shell completes a prefix up to its dot.
    paths = [_plain_or_compressed(prefix + language) for language in languages]
    if missing := [prefix + language for language, path in zip(languages, paths, strict=True) if not path]:
        raise UserError(
            f"found no {' and no '.join(missing)}, compressed or not; DATA is one file with both languages, "
            f"or what comes before .{languages.source} and .{languages.target} in two files' names"
        )
    return [rereadable(path) for path in paths]


def read_pairs(data: str, languages: Languages) -> Iterator[tuple[str, ...]]:
    """Plain parallel text keeps every line. Other formats are read as by import-corpus."""
    paths = files_of(data, languages)
    return read_rows(paths) if _is_plain(paths, languages) else _imported(paths, languages)


def rereadable(path: str) -> str:
    os.stat(path)
    if not os.path.isfile(path):
        raise UserError(f"{path} is not a regular file, and data is read more than once; give a file")
    return path


def _is_plain(paths: Sequence[str], languages: Languages) -> bool:
    suffix = suffix_of(paths[0])
    if len(paths) == 2:
        return suffix != ".sgm"
    if suffix == ".tsv":  # A spreadsheet's has a header, a title, more columns or quoted cells.
        top = list(islice(filter(str.strip, read_lines(paths[0])), SAMPLE_LINES)) or ["\t"]
        cells = [cell.strip(' "') for cell in top[0].lower().split("\t")]
        return len(cells) == 2 and not _is_header(cells, languages) and not quotes_its_cells("\n".join(top))
    return suffix not in (".csv", ".sgm", ".sgml") and format_of(paths[0]) == "table"


def _is_header(cells: Sequence[str], languages: Languages) -> bool:
    return set(cells) == {"source", "target"} or all(find_language(side, cells) is not None for side in languages)


def _imported(paths: Sequence[str], languages: Languages) -> Iterator[tuple[str, ...]]:
    from mtkit.corpus.importing import Importer

    importer = Importer(*languages)
    yield from importer.pairs(paths)
    _report_once(f"{paths[0]}: {importer.summary()}")


_report_once = cache(report)  # Data is read again after a set has been held out.


def _plain_or_compressed(path: str) -> str:
    """The file's real name, or the empty string. Beside its archive, the plain file is the one that gets edited."""
    return next((path + suffix for suffix in ("", *COMPRESSED_SUFFIXES) if os.path.exists(path + suffix)), "")


def _refuse_if_one_side(path: str, languages: Languages) -> None:
    plain = os.path.splitext(path)[0] if path.endswith(COMPRESSED_SUFFIXES) else path
    prefix, _, language = plain.rpartition(".")
    if language in languages and len(set(languages)) == 2 and all(
        _plain_or_compressed(f"{prefix}.{side}") for side in languages
    ):
        raise UserError(f"{path} is one side of a pair of files; give their prefix, {prefix}")

"""Merge forward and reverse word alignments, one sentence pair per line.

Both files give their links as i-j, source first.
"""

import argparse
from collections.abc import Iterator

from mtkit.align.joins import HEURISTICS
from mtkit.cli.options import add_output
from mtkit.formats.links import Link, format_links, parse_links
from mtkit.streams import UserError, name_of, read_row_batches, write_lines
from mtkit.streams.reading import MAX_LINE_CHARACTERS

FILTER = False
EXAMPLE = "symmetrize forward.links reverse.links --method grow-diag-final-and > joined.links"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("forward", metavar="FORWARD", help="links that give each target word at most one source word")
    parser.add_argument("reverse", metavar="REVERSE", help="links that give each source word at most one target word")
    parser.add_argument("--method", choices=HEURISTICS, default="grow-diag-final-and", metavar="HOW",
                        help="%(choices)s (default: %(default)s)")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    write_lines(_joined_lines(args.forward, args.reverse, args.method), args.output)


def _joined_lines(forward_path: str, reverse_path: str, how: str) -> Iterator[str]:
    from mtkit.align.symmetrize import symmetrize

    first = 1
    for rows in read_row_batches([forward_path, reverse_path]):
        forward = [_parse(row[0], forward_path, number) for number, row in enumerate(rows, first)]
        reverse = [_parse(row[1], reverse_path, number) for number, row in enumerate(rows, first)]
        yield from map(format_links, symmetrize(forward, reverse, how))
        first += len(rows)


def _parse(line: str, path: str, number: int) -> list[Link]:
    where = f"{name_of(path)}, line {number}"
    links = parse_links(line, where)
    if links and max(map(max, links)) >= MAX_LINE_CHARACTERS:
        raise UserError(f"{where}: a link points past the longest possible line; write word positions, counted from 0")
    return links

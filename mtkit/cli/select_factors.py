"""Keep some factors of each word|lemma|tag token."""

import argparse
from collections.abc import Iterator

from mtkit.cli import options
from mtkit.formats.factors import split_factors
from mtkit.streams import read_lines, split_tokens, write_lines

FILTER = True
EXAMPLE = """select-factors 0 < tok.en > words.en
select-factors 1 < factored.tsv | align > links
select-factors 0 2 < factored.de > words-and-tags.de"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("factors", nargs="+", type=options.non_negative_int, metavar="N",
                        help="counted from 0, the word; tabs between columns are kept")
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    write_lines(_selected(args.factors), args.output)


def _selected(factors: list[int]) -> Iterator[str]:
    for number, line in enumerate(read_lines(), 1):
        where = f"standard input, line {number}"
        columns = [split_factors(split_tokens(column), max(factors) + 1, where) for column in line.split("\t")]
        yield "\t".join(" ".join("|".join(row[factor] for factor in factors) for row in rows) for rows in columns)

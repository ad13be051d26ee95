"""Score word links against gold links: alignment error rate, precision and recall, in percent.

The gold file marks sure links i-j and possible ones i?j. All links count from 0, source first.
"""

import argparse

from mtkit.cli.options import add_output
from mtkit.formats.links import parse_gold_links, parse_links
from mtkit.metrics.aer import LinkCounts
from mtkit.streams import UserError, name_of, read_parallel, write_lines

FILTER = False
EXAMPLE = """aer gold.links < links
align all.en all.fr | tail -n 447 | aer test.gold"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the right links, one line for each sentence pair")
    parser.add_argument("links", nargs="?", metavar="LINKS", help="the links to score (default: stdin)")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    counts = LinkCounts()
    for number, (gold, proposed) in enumerate(read_parallel(args.gold, args.links), 1):
        counts.add(
            parse_links(proposed, f"{name_of(args.links)}, line {number}"),
            *parse_gold_links(gold, f"{name_of(args.gold)}, line {number}"),
        )
    if not counts.sure:
        raise UserError(f"{name_of(args.gold)} has no sure link, so there is nothing to score; write sure links as i-j")
    figures = {"AER": counts.error_rate, "precision": counts.precision, "recall": counts.recall}
    write_lines(["  ".join(f"{name} = {100 * value:.2f}" for name, value in figures.items())], args.output)

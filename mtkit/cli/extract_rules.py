"""Extract and score the hierarchical rules of word-aligned text, as a Moses rule table."""

import argparse

from mtkit.cli import options, table_options

FILTER = False
EXAMPLE = """\
extract-rules tok.en tok.de links > rules
align --append tok.en tok.de | extract-rules --smoothing good-turing --filter dev.en --filter test.en > rules"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    table_options.add_aligned_text(parser)
    parser.add_argument("--max-span", type=options.positive_int, default=10, metavar="N",
                        help="the most words that a rule may come from on either side, up to 31 (default: %(default)s)")
    parser.add_argument("--max-source-symbols", type=options.positive_int, default=5, metavar="N",
                        help="the most words and gaps on a rule's source side (default: %(default)s)")
    parser.add_argument("--filter", action="append", default=[], metavar="FILE",
                        help="keep only the rules that match these source sentences; may be repeated")
    table_options.add_scoring(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.arrays.spool import Workspace
    from mtkit.chart.extraction.grammar import Limits, write_rules
    from mtkit.phrase.extraction.tables import open_tables

    limits, workspace = Limits(args.max_span, args.max_source_symbols), Workspace(args.max_memory, args.threads)
    with open_tables(args.output) as files:
        write_rules(args.aligned, limits, table_options.scoring_from(args), args.filter, files, workspace)

"""Estimate the disk and memory that a statistical recipe needs for a corpus, and fail if they are not there.

The recipes run this first. It also fails if the tables would be larger than a model can hold.
"""

import argparse
from pathlib import Path

from mtkit.cli import options
from mtkit.streams import UserError, write_lines

FILTER = False
EXAMPLE = """\
estimate-needs raw.en raw.de
estimate-needs corpus.en corpus.de --table rules --prune-above 20000 --max-memory 8G --work /scratch"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="the training text, raw or as tokens")
    parser.add_argument("target", metavar="TGT", help="its translation")
    parser.add_argument("--mono", metavar="FILE", help="more target text, for a second language model")
    parser.add_argument("--table", choices=("phrases", "rules", "trees", "none"), default="phrases",
                        help="that of pbsmt, hiero or syntax; none leaves it out (default: %(default)s)")
    parser.add_argument("--prune-above", type=options.non_negative_int, metavar="N",
                        help="as the extractor will be given it (default: never)")
    parser.add_argument("--lm-order", type=options.non_negative_int, default=5, metavar="N",
                        help="of the language models; 0 leaves them out (default: %(default)s)")
    parser.add_argument("--further-models", type=options.non_negative_int, default=0, metavar="N",
                        help="the number of n-gram models of word classes or operations (default: %(default)s)")
    parser.add_argument("--work", type=Path, default=Path(), metavar="DIR",
                        help="the folder that the run will fill (default: this one)")
    parser.add_argument("--elsewhere", action="store_true",
                        help="the stages will run on other machines, so do not check this one's memory and $TMPDIR")
    options.add_max_memory(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.statistical.needs import TextSize, estimate_needs, size_of
    from mtkit.workflow.room import obstacles, with_unit

    mono, table = size_of(args.mono) if args.mono else TextSize(0, 0, 0), None if args.table == "none" else args.table
    needs = estimate_needs(size_of(args.source), size_of(args.target), mono, table, args.prune_above, args.lm_order,
                           args.max_memory, args.further_models)
    if found := list(obstacles(needs, args.work.resolve(), runs_here=not args.elsewhere)):
        raise UserError(f"{'. Also, '.join(found)}. In a recipe, ESTIMATE=true goes on regardless")
    write_lines([f"about {needs.rows / 1e6:,.1f} million rows and {needs.ngrams / 1e6:,.1f} million n-grams: "
                 f"{with_unit(needs.disk)} of disk, {with_unit(needs.temporary_disk)} more while sorting, "
                 f"and {with_unit(needs.memory)} of memory"], args.output)

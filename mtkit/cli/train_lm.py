"""Estimate an n-gram language model from tokens and write it as an ARPA file."""

import argparse

from mtkit.cli import options
from mtkit.streams import UsageError, read_blocks

FILTER = False
EXAMPLE = """\
train-lm -o 3 < tok.de > lm.arpa
train-lm -o 5 --prune 0 0 1 --max-memory 8G --output lm.arpa.gz < tok.de"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="files of tokens, a sentence a line (default: stdin)")
    parser.add_argument("-o", "--order", type=options.positive_int, default=5, metavar="N",
                        help="the length of the longest n-grams (default: %(default)s)")
    parser.add_argument("--smoothing", choices=("kneser-ney", "interpolated"), default="kneser-ney",
                        help="interpolated modified Kneser-Ney, or relative frequencies mixed with fixed weights "
                             "(default: %(default)s)")
    parser.add_argument("--weights", nargs="+", type=options.fraction, metavar="W",
                        help="for --smoothing interpolated: a weight for each order, highest first; what is missing "
                             "from 1 is spread evenly over all words (default: each order takes half of what is left)")
    parser.add_argument("--prune", nargs="+", type=options.non_negative_int, default=[0], metavar="COUNT",
                        help="drop n-grams seen this often or less: a count for each order from the unigrams up, "
                             "the last going for all higher orders (default: keep all)")
    parser.add_argument("--prune-above", type=options.non_negative_int, default=0, metavar="N",
                        help="apply --prune only if the text has more than N sentences (default: %(default)s)")
    options.add_output(parser)
    options.add_threads(parser)
    options.add_max_memory(parser)


def run(args: argparse.Namespace) -> None:
    if args.weights and args.smoothing != "interpolated":
        raise UsageError("--weights goes with --smoothing interpolated")
    if args.prune_above and not any(args.prune):
        raise UsageError("--prune-above goes with --prune, as in --prune 0 0 1")
    from mtkit.arrays.spool import Workspace
    from mtkit.lm.estimation.training import Settings, write_model

    blocks = (block.data for path in args.text or [None] for block in read_blocks(path))
    settings = Settings(args.order, args.smoothing, args.weights, args.prune, args.prune_above)
    write_model(blocks, args.output, settings, Workspace(args.max_memory, args.threads))

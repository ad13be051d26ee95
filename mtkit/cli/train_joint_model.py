"""Train a small network that scores each target word by the three before it and the source words around its own.

compile-model --joint-model makes it a feature of a phrase-based model.
"""

import argparse

from mtkit.cli import options, table_options
from mtkit.streams import write_lines

FILTER = False
EXAMPLE = "train-joint-model tok.en tok.de links --output joint-model"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    table_options.add_aligned_text(parser)
    parser.add_argument("--epochs", type=options.positive_int, default=2, metavar="N",
                        help="passes over the pairs (default: %(default)s)")
    parser.add_argument("--max-words", type=options.positive_int, default=5_000_000, metavar="N",
                        help="of a corpus with more target words, learn from a sample (default: %(default)s)")
    options.add_output(parser)
    options.add_seed(parser)
    options.add_max_memory(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.arrays.spool import Workspace
    from mtkit.formats.joint_model import format_joint_model
    from mtkit.statistical.joint.examples import read_examples
    from mtkit.statistical.joint.training import train

    examples = read_examples(args.aligned, args.max_words, Workspace(args.max_memory, threads=1))
    write_lines(format_joint_model(train(examples, args.epochs, args.seed)), args.output)

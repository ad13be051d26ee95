"""Check a corpus, hold out what is missing, and write it under fixed names.

This is the first stage of every recipe. It stops at bad bytes, unequal line counts or sides that are the wrong way
round, and takes the dev and test sentences out of the training data.
It writes train, dev and test, each as .src and .tgt, and mono.tgt.
"""

import argparse
from pathlib import Path

from mtkit.cli.data_options import add_data_options, data_sets
from mtkit.cli.options import positive_int
from mtkit.streams import UsageError

FILTER = False
EXAMPLE = """\
prepare-data --src en --tgt de --train raw --output data
prepare-data --src en --tgt de --train europarl --train extra.tsv.gz --test newstest --output data"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser, train_required=False)
    parser.add_argument("--hold-out", type=positive_int, default=1, metavar="N",
                        help="if one pair in twenty is fewer than N, hold out N, but at most one in ten")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR",
                        help="where the files go; one whose content has not changed is left alone")


def run(args: argparse.Namespace) -> None:
    from mtkit.corpus.preparation import prepare

    if not (args.train or args.dev or args.test or args.mono):
        raise UsageError("there is no data to prepare; give --train")
    prepare(data_sets(args), args.output, args.hold_out)

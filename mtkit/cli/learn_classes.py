"""Cluster the words of a text into classes of words that occur in like contexts.

Writes a word, a tab and its class on each line, which is what compile-model --class-lm reads.
"""

import argparse

from mtkit.cli import options
from mtkit.streams import UsageError, format_row, read_blocks, write_lines

FILTER = False
EXAMPLE = "learn-classes -n 20 < tok.de > classes"

MOST_CLASSES = 10_000  # The table of class bigrams is dense.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="files of tokens, a sentence a line (default: stdin)")
    parser.add_argument("-n", "--classes", type=options.positive_int, default=200, metavar="N",
                        help="how many classes, at most (default: %(default)s)")
    options.add_output(parser)
    options.add_max_memory(parser)


def run(args: argparse.Namespace) -> None:
    if args.classes > MOST_CLASSES:
        raise UsageError(f"{args.classes} classes would take too much memory; ask for {MOST_CLASSES} or fewer")
    from mtkit.lm.word_classes import learn_classes

    blocks = (block.data for path in args.text or [None] for block in read_blocks(path))
    classes = learn_classes(blocks, args.classes, args.max_memory)
    write_lines((format_row(word, str(number)) for word, number in classes), args.output)

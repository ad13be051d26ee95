"""Give the first word of each sentence its usual case, or capitalise it again."""

import argparse

from mtkit.cli import options, text_options
from mtkit.streams import UsageError, read_batches, write_lines

FILTER = True
EXAMPLE = """truecase truecase.model < tok.en
truecase --undo < hyp.de"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MODEL", help="from learn-truecase, or Moses' train-truecaser")
    parser.add_argument("--undo", action="store_true", help="capitalise each sentence; this needs no model")
    text_options.add_language(parser, required=False)
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.text.steps import truecase, undo_truecase

    if not (args.model or args.undo):
        raise UsageError("name a model made by learn-truecase, or give --undo")
    language = args.language or ""
    step = undo_truecase(language) if args.undo else truecase(language, args.model)
    write_lines(("\n".join(step(lines)) for lines in read_batches()), args.output)

"""Learn the case that each word has inside a sentence."""

import argparse

from mtkit.cli import options
from mtkit.streams import read_lines, write_lines

FILTER = False
EXAMPLE = "learn-truecase < tok.en > truecase.en"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.text.truecasing import learn_truecase

    write_lines(learn_truecase(read_lines()), args.output)

"""List the compounds of a tokenised text, each with its modifier and its head."""

import argparse
from collections import Counter

from mtkit.cli import options
from mtkit.streams import format_row, read_lines, split_tokens, write_lines

FILTER = False
EXAMPLE = "learn-compounds < tok.de > compounds.de"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.text.compounds import learn_compounds

    counts = Counter(word for line in read_lines() for word in split_tokens(line))
    write_lines((format_row(*compound) for compound in learn_compounds(counts)), args.output)

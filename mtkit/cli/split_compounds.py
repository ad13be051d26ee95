"""Split the listed compounds of a tokenised text into marked modifiers and heads, or join them again."""

import argparse

from mtkit.cli import options
from mtkit.streams import read_batches, read_blocks, split_tokens, write_lines

FILTER = True
EXAMPLE = """split-compounds compounds.de < tok.de
split-compounds compounds.de --undo < hyp.de"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("compounds", metavar="LIST", help="from learn-compounds")
    parser.add_argument("--undo", action="store_true", help="join modifiers to the heads that follow them")
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.formats.compounds import parse_compounds
    from mtkit.text.compounds import Compounds

    compounds = Compounds(parse_compounds(read_blocks(args.compounds), args.compounds))

    def rewritten(line: str) -> str:
        words = split_tokens(line)
        parts = compounds.join(words)[0] if args.undo else [part for word in words for part in compounds.split(word)]
        return " ".join(parts)

    write_lines(("\n".join(map(rewritten, lines)) for lines in read_batches()), args.output)

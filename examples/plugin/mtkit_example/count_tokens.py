"""Count the tokens of each line."""

import argparse

from mtkit.extending import read_lines, split_tokens, write_lines

FILTER = True
EXAMPLE = "count-tokens < tok.en"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--distinct", action="store_true", help="count a repeated token once")


def run(args: argparse.Namespace) -> None:
    sentences = map(split_tokens, read_lines())
    write_lines(str(len(set(tokens) if args.distinct else tokens)) for tokens in sentences)

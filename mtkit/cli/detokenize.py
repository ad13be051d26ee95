"""Join tokens into ordinary text, spaced as the language spaces its punctuation."""

import argparse

from mtkit.cli import options, text_options
from mtkit.streams import read_batches, write_lines

FILTER = True
EXAMPLE = "detokenize -l de < tok.de"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text_options.add_language(parser)
    parser.add_argument("--no-escape", action="store_true", help="the tokens came from tokenize --no-escape")
    text_options.add_tokenizer(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.text.steps import detokenize

    step = detokenize(args.language, args.tokenizer, escape=not args.no_escape)
    write_lines(("\n".join(step(lines)) for lines in read_batches()), args.output)

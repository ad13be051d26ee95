"""Split punctuation from words, as Moses does; URLs, addresses, tags and placeholders stay whole."""

import argparse

from mtkit.cli import options, text_options
from mtkit.streams import read_batches, write_lines

FILTER = True
EXAMPLE = "tokenize -l en < raw.en"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text_options.add_language(parser)
    parser.add_argument("--lowercase", action="store_true", help="write lower case only")
    parser.add_argument("--no-escape", action="store_true", help="leave & | < > ' \" [ ] as they are")
    text_options.add_tokenizer(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.text.steps import tokenize

    step = tokenize(args.language, args.tokenizer, lowercase=args.lowercase, escape=not args.no_escape)
    write_lines(("\n".join(step(lines)) for lines in read_batches()), args.output)

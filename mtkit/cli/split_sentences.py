"""Split paragraphs into a sentence a line, with a blank line after each paragraph."""

import argparse

from mtkit.cli import options, text_options
from mtkit.streams import read_lines, write_lines

FILTER = False
EXAMPLE = "split-sentences -l en < raw.en"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text_options.add_language(parser)
    parser.add_argument("--wrapped", action="store_true",
                        help="a paragraph runs over several lines, up to a blank one (default: each line is one)")
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.text.sentences import SentenceSplitter, unwrap

    splitter = SentenceSplitter(args.language)
    paragraphs = unwrap(read_lines()) if args.wrapped else filter(str.strip, read_lines())
    write_lines((line for paragraph in paragraphs for line in [*splitter.split(paragraph), ""]), args.output)

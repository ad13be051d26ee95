"""Where a plot goes, and in which format."""

import argparse
import sys
from pathlib import PurePath

from mtkit.streams import UsageError, open_output
from mtkit.streams.reading import is_standard_stream

TEXT = "text"
_FORMAT_OF_SUFFIX = {".svg": "svg", ".png": "png", ".txt": TEXT, "": TEXT}


def add_picture_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", metavar="FILE", help="NAME.svg or NAME.png gets a picture (default: stdout)")
    parser.add_argument("--format", choices=("svg", "png", TEXT), help="(default: by --output's name, else text)")


def picture_format(args: argparse.Namespace) -> str:
    chosen = args.format or _FORMAT_OF_SUFFIX.get(PurePath(args.output or "").suffix.lower())
    if chosen is None:
        raise UsageError(f"cannot tell a format from the name {args.output}; end it in .svg or .png, or give --format")
    if chosen == "png" and is_standard_stream(args.output) and sys.stdout.isatty():
        raise UsageError("a PNG would garble the terminal; give --output")
    return chosen


def write_picture(picture: bytes, args: argparse.Namespace) -> None:
    with open_output(args.output) as file:
        file.write(picture)

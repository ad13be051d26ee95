"""Drop empty, overlong, lopsided and repeated sentence pairs, and say how many of each."""

import argparse
from collections import Counter
from collections.abc import Iterator

from mtkit.cli import options
from mtkit.corpus import cleaning
from mtkit.streams import Progress, UsageError, format_row, read_row_batches, report, write_lines

FILTER = False
EXAMPLE = "clean-corpus tok.en tok.de > clean.tsv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_bitext(parser)
    parser.add_argument("--max-length", type=options.positive_int, default=80, metavar="N",
                        help="most tokens on either side (default: %(default)s)")
    parser.add_argument("--max-ratio", type=options.positive_float, default=9, metavar="R",
                        help="most times that one side may be as long as the other (default: %(default)s)")
    parser.add_argument("--keep-duplicates", action="store_true", help="keep pairs that repeat an earlier one")
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    if args.max_ratio < 1:
        raise UsageError("--max-ratio divides the longer side by the shorter, so give 1 or more")
    checks = [cleaning.empty(), cleaning.overlong(args.max_length), cleaning.lopsided(args.max_ratio)]
    if not args.keep_duplicates:
        checks.append(cleaning.duplicate())
    outcomes: Counter[str | None] = Counter()
    write_lines(_kept_rows(args, checks, outcomes), args.output)
    dropped = ", ".join(f"{outcomes[check.reason]:,} {check.reason}" for check in checks if outcomes[check.reason])
    report(f"kept {outcomes[None]:,} of {outcomes.total():,} pairs; dropped {dropped or 'none'}")


def _kept_rows(args: argparse.Namespace, checks: list[cleaning.Check], outcomes: Counter[str | None]) -> Iterator[str]:
    with Progress("cleaning", unit="pairs") as progress:
        for rows in read_row_batches(args.bitext):
            reasons = cleaning.reasons_to_drop([cleaning.make_pair(*row) for row in rows], checks)
            outcomes.update(reasons)
            yield from (format_row(*row) for row, reason in zip(rows, reasons, strict=True) if reason is None)
            progress.advance(len(rows))

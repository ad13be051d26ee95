"""Drop empty, overlong, lopsided and repeated sentence pairs, and say how many of each.

With --strict, also drop those that are untranslated, in the wrong language or misaligned. With --encoder, a
multilingual encoder finds the misaligned ones, in a corpus of any size.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext

from mtkit.cli import options
from mtkit.cli.encoder_options import add_encoder, add_prompt, open_encoder, wants_encoder
from mtkit.corpus import cleaning
from mtkit.corpus.cleaning import Check, Verdict
from mtkit.streams import Progress, UsageError, format_row, open_output, read_row_batches, report, warn

FILTER = False
EXAMPLE = """\
clean-corpus tok.en tok.de > clean.tsv
clean-corpus crawl.tsv --strict --src en --tgt de --exclude test.en --rejected dropped.tsv > clean.tsv"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_bitext(parser)
    parser.add_argument("--max-length", type=options.positive_int, default=80, metavar="N",
                        help="most tokens on either side; in a script without spaces a letter counts as part of one "
                             "(default: %(default)s)")
    parser.add_argument("--max-ratio", type=options.positive_float, default=9, metavar="R",
                        help="most times that one side may be as long as the other (default: %(default)s)")
    parser.add_argument("--keep-duplicates", action="store_true", help="keep pairs that repeat an earlier one")
    parser.add_argument("--exclude", action="append", default=[], metavar="FILE",
                        help="drop pairs with a sentence of this file, such as a test set; repeat it for several")
    parser.add_argument("--rejected", type=options.output_file, metavar="FILE",
                        help="write the dropped pairs here, the reason in a third column")
    options.add_output(parser)
    strict = parser.add_argument_group("noisy data")
    strict.add_argument("--strict", action="store_true", help="identify languages, and score pairs with a word aligner")
    strict.add_argument("--src", metavar="LANG", help="source language, for --strict")
    strict.add_argument("--tgt", metavar="LANG", help="target language, for --strict")
    add_encoder(parser, "drop the pairs that do not mean the same, by this encoder")
    parser.add_argument("--min-similarity", type=options.fraction, metavar="X",
                        help="the least cosine of a pair's vectors (default: what suits the encoder and the corpus)")
    add_prompt(parser)
    options.add_threads(parser)
    options.add_seed(parser)


def run(args: argparse.Namespace) -> None:
    _check_usage(args)
    checks = _checks(args)
    batches = _judged(args.bitext, checks)
    if args.encoder is not None and args.min_similarity is None:
        from mtkit.corpus.dissimilar import without_dissimilar

        batches = without_dissimilar(batches, open_encoder(args).embed)
    elif args.strict and args.encoder is None:
        from mtkit.corpus.strict import without_misaligned

        batches = without_misaligned(batches, args.threads, args.seed)
    outcomes: Counter[str | None] = Counter(dict.fromkeys((check.reason for check in checks), 0))
    with open_output(args.output) as kept, open_output(args.rejected) if args.rejected else nullcontext() as rejected:
        for batch in batches:
            outcomes.update(reason for _, reason in batch)
            kept.write("".join(f"{format_row(*pair[:2])}\n" for pair, reason in batch if not reason).encode())
            if rejected:
                rejected.write("".join(f"{format_row(*pair[:2], why)}\n" for pair, why in batch if why).encode())
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in outcomes.items() if reason and count)
    report(f"kept {outcomes[None]:,} of {outcomes.total():,} pairs; dropped {dropped or 'none'}")
    if args.strict and outcomes[None] < outcomes.total() / 4:
        warn("few pairs are left; check that --src and --tgt name the languages of the first and the second side")
    elif outcomes["misaligned"] > outcomes.total() / 2:
        warn("most pairs look misaligned; check that the encoder knows both languages, or run align-sentences")


def _check_usage(args: argparse.Namespace) -> None:
    if args.max_ratio < 1:
        raise UsageError("--max-ratio divides the longer side by the shorter, so give 1 or more")
    if args.strict and not (args.src and args.tgt):
        raise UsageError("--strict checks the languages, so give --src and --tgt")
    if not wants_encoder(args) and args.min_similarity is not None:
        raise UsageError("--min-similarity is for an encoder; add --encoder, or leave it out")
    if args.rejected == (args.output or "-") == "-":
        raise UsageError("--rejected - would mix the dropped pairs with the kept ones; give it a file of its own")


def _checks(args: argparse.Namespace) -> list[Check]:
    """The cheapest first."""
    checks = [cleaning.empty(), cleaning.overlong(args.max_length), cleaning.lopsided(args.max_ratio)]
    if not args.keep_duplicates:
        checks.append(cleaning.duplicate())
    if args.exclude:
        from mtkit.corpus.exclusion import excluded
        from mtkit.formats.units import Languages

        checks.append(excluded(args.exclude, Languages(args.src, args.tgt)))
    if args.strict:
        from mtkit.corpus.language_checks import untranslated, wrong_language

        checks += [untranslated(), *wrong_language(args.src, args.tgt)]
    if args.min_similarity is not None:
        from mtkit.corpus.dissimilar import less_similar_than

        checks.append(less_similar_than(args.min_similarity, open_encoder(args).embed))
    return checks


def _judged(bitext: list[str], checks: list[Check]) -> Iterator[list[Verdict]]:
    with Progress("cleaning", unit="pairs") as progress:
        for rows in read_row_batches(bitext):
            pairs = [cleaning.make_pair(*row) for row in rows]
            yield list(map(Verdict, pairs, cleaning.reasons_to_drop(pairs, checks)))
            progress.advance(len(rows))

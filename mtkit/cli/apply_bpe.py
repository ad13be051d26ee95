"""Split tokens into subword pieces, or join them again.

A model trained with --codes does both itself, so its input needs neither.
"""

import argparse
from collections import Counter
from collections.abc import Iterator

from mtkit.cli import options
from mtkit.streams import Progress, UsageError, read_lines, split_tokens, write_lines

FILTER = True
EXAMPLE = """\
apply-bpe -c codes < tok.de > pieces.de
apply-bpe -c codes --undo < pieces.de
apply-bpe -c codes --list-vocabulary < tok.de > vocabulary.de
apply-bpe -c codes --vocabulary vocabulary.de --vocabulary-threshold 50 < dev.de"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-c", "--codes", required=True, metavar="CODES",
                        help="from learn-bpe, subword-nmt, fastBPE or SentencePiece")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--undo", action="store_true", help="join pieces into words")
    action.add_argument("--list-vocabulary", action="store_true",
                        help="write each piece and its count, most frequent first, in place of the lines")
    parser.add_argument("--vocabulary", metavar="FILE", help="split further any piece that this list lacks")
    parser.add_argument("--vocabulary-threshold", type=options.non_negative_int, metavar="N",
                        help="and any that it counts fewer than N times")
    parser.add_argument("--dropout", type=options.fraction, default=0.0, metavar="P",
                        help="vary the pieces at random, for training data; 0.1 is usual (default: 0)")
    options.add_seed(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    if args.vocabulary_threshold is not None and not args.vocabulary:
        raise UsageError("--vocabulary-threshold needs --vocabulary")
    lines = _converted_lines(args)
    if args.list_vocabulary:
        counts = Counter(piece for line in lines for piece in split_tokens(line))
        write_lines((f"{piece} {count}" for piece, count in counts.most_common()), args.output)
    else:
        write_lines(lines, args.output)


def _converted_lines(args: argparse.Namespace) -> Iterator[str]:
    from mtkit.text.subwords.codes import open_codes, read_piece_counts

    segmenter = open_codes(args.codes)
    if args.vocabulary:
        counts, threshold = read_piece_counts(args.vocabulary), args.vocabulary_threshold or 0
        segmenter = segmenter.restricted_to({piece for piece, count in counts.items() if count >= threshold})
    with Progress("joining" if args.undo else "splitting") as progress:
        for number, line in enumerate(read_lines()):
            tokens = split_tokens(line)
            seed = args.seed << 40 | number
            converted, _ = segmenter.join(tokens) if args.undo else segmenter.segment(tokens, args.dropout, seed)
            # Spaces at either end stay, as in subword-nmt.
            start, end = len(line) - len(line.lstrip(" ")), len(line.rstrip(" "))
            yield f"{line[:start]}{' '.join(converted)}{line[end:]}" if converted else ""
            progress.advance()

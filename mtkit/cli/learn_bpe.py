"""Learn subword units from tokenised text.

Give it both languages to get one set of codes for both. BPE codes are those of subword-nmt.
"""

import argparse

from mtkit.cli import options
from mtkit.streams import open_output

FILTER = False
EXAMPLE = """\
learn-bpe -s 10000 tok.en tok.de > codes.joint
cat tok.en tok.de | learn-bpe -s 8000 --type sentencepiece --output codes.spm"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="tokenised text (default: stdin)")
    parser.add_argument("-s", "--symbols", type=_count_or_auto, default=10_000, metavar="N",
                        help="merges to learn, or SentencePiece's vocabulary size, at most; auto fits it to the "
                             "length of the text (default: %(default)s)")
    parser.add_argument("--type", choices=("bpe", "sentencepiece", "char"), default="bpe",
                        help="the kind of unit (default: %(default)s)")
    parser.add_argument("--min-frequency", type=options.positive_int, default=2, metavar="N",
                        help="stop merging when no pair occurs this often (default: %(default)s)")
    options.add_output(parser)


def _count_or_auto(text: str) -> int | None:
    return None if text == "auto" else options.non_negative_int(text)


def run(args: argparse.Namespace) -> None:
    from mtkit.text.subwords.learning import count_words, learn_codes

    codes = learn_codes(count_words(args.files or [None]), args.type, args.symbols, args.min_frequency)
    with open_output(args.output) as file:
        file.write(codes)

"""Add a faster way to decode to a neural model's directory, or make a smaller copy of it.

shortlist    likely translations of each piece, for decoding with --shortlist
int8         a copy with its weights rounded to 8 bits, which changes the output a little
ctranslate2  that engine's files, for --engine ctranslate2, which is the default for them if they are quantised
"""

import argparse
from pathlib import Path

from mtkit.cli import options
from mtkit.neural.kind import neural_folder
from mtkit.streams import UsageError

NEEDED = {"lexicon": "shortlist", "output": "int8"}
OPTIONAL = {"translations": "shortlist", "quantize": "ctranslate2"}

FILTER = False
EXAMPLE = """\
export-model nmt --to ctranslate2
export-model nmt --to ctranslate2 --quantize int8
export-model nmt --to int8 --output small-nmt
align tok.en tok.de --lexicon lexicon > links && export-model nmt --to shortlist --lexicon lexicon"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a neural model's directory, or that of its system")
    parser.add_argument("--to", required=True, choices=("ctranslate2", "shortlist", "int8"), help="what to make")
    parser.add_argument("--quantize", choices=("int8", "float16", "bfloat16"),
                        help="store CTranslate2's weights in this type (default: float32)")
    parser.add_argument("--lexicon", metavar="FILE", help="the shortlist's source: what align --lexicon wrote")
    parser.add_argument("--translations", type=options.positive_int, metavar="N",
                        help="how many the shortlist stores for each piece (default: 100)")
    parser.add_argument("--output", type=Path, metavar="DIR", help="for --to int8: the new model's directory")


def run(args: argparse.Namespace) -> None:
    for flag, target in (NEEDED | OPTIONAL).items():
        if getattr(args, flag) and args.to != target:
            raise UsageError(f"--{flag} is for --to {target}; leave it out")
        if not getattr(args, flag) and args.to == target and flag in NEEDED:
            raise UsageError(f"--to {target} needs --{flag}; add it")
    model = neural_folder(args.model)
    if args.to == "ctranslate2":
        from mtkit.neural.exchange.ctranslate2_export import export_ctranslate2

        export_ctranslate2(model, args.quantize or "float32")
    elif args.to == "int8":
        from mtkit.neural.exchange.eight_bits import write_in_8_bits

        write_in_8_bits(model, args.output)
    else:
        from mtkit.formats.lexicon import read_lexicon
        from mtkit.neural.search.shortlist import STORED_TRANSLATIONS, write_shortlist

        write_shortlist(model, read_lexicon(args.lexicon), args.translations or STORED_TRANSLATIONS)

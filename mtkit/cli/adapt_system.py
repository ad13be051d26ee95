"""Adapt a system of any kind, or a pretrained model, to new pairs of raw text.

It prints the scores on the dev set before and after. If the adapted system does not score higher there, the output is
the original. The finetune recipe runs this on data in any format, and scores a test set too.
"""

import argparse
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

from mtkit.cli import options, text_options
from mtkit.pretrained.tuning.settings import METHODS
from mtkit.streams import read_lines, read_rows, write_lines
from mtkit.workflow.adaptation.job import Resources, Settings, Texts

FILTER = False
EXAMPLE = """\
adapt-system system raw.en raw.de --dev dev.en dev.de --output adapted
adapt-system google-t5/t5-small legal.tsv --dev dev.en dev.de --src en --tgt de --work scratch --output legal"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", metavar="SYSTEM", help="a system directory, or a pretrained model's folder or name")
    options.add_bitext(parser)
    parser.add_argument("--dev", nargs=2, required=True, metavar=("SRC", "TGT"),
                        help="held-out pairs like the new ones, to tune on and to choose by")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="the system directory to write")
    parser.add_argument("--src", type=text_options.language, metavar="LANG", help="(default: the system's)")
    parser.add_argument("--tgt", type=text_options.language, metavar="LANG", help="(default: the system's)")
    parser.add_argument("--mono", metavar="FILE", help="more target-language text, for a statistical model")
    parser.add_argument("--tokenized", action="store_true", help="the system and the pairs have tokens, not raw text")
    parser.add_argument("--work", type=Path, metavar="DIR",
                        help="keep unfinished training here, so that the same command resumes it (default: nowhere)")
    parser.add_argument("--original-share", type=options.fraction, metavar="X",
                        help="of the original's weights in the result: more forgets less, and less learns more "
                             "(default: by kind of model)")
    parser.add_argument("--dev-pairs", type=options.positive_int, default=Settings.dev_pairs, metavar="N",
                        help="choose by at most N of the dev pairs, evenly spaced (default: %(default)s)")
    parser.add_argument("--keep-adapted", action="store_true",
                        help="even if it does not beat the original there, as for an aim that BLEU hardly sees")
    networks = parser.add_argument_group("neural and pretrained models")
    networks.add_argument("--method", choices=METHODS,
                          help="for a pretrained model: train all its layers, or LoRA (default: by size and device)")
    networks.add_argument("--replay", type=options.non_negative_int, metavar="N",
                          help="for mtkit's own networks: mix in N made-up pairs of the old domain "
                               "(default: as many as there are new pairs, from 3000 to 50000)")
    networks.add_argument("--context", type=options.non_negative_int, metavar="N",
                          help="teach a pretrained model to read the N source sentences before; an empty line on both "
                               "sides ends a document, and a source with an empty target is only context")
    networks.add_argument("--twins", action="store_true", default=None,
                          help="each pair has a twin that differs in one respect, such as gender; teach a pretrained "
                               "model only those differences")
    networks.add_argument("--epochs", type=options.positive_int, metavar="N", help="(default: fitted to the pairs)")
    networks.add_argument("--learning-rate", type=options.positive_float, metavar="X",
                          help="its peak; for a pretrained model, as a share of the size of each layer's weights")
    networks.add_argument("--batch-tokens", type=options.positive_int, metavar="N",
                          help="pairs times longest sentence, in each update (default: fitted to the pairs)")
    options.add_threads(parser)
    options.add_device(parser)
    options.add_max_memory(parser)
    options.add_seed(parser)


def run(args: argparse.Namespace) -> None:
    from tempfile import TemporaryDirectory

    from mtkit.pretrained.files import Pair
    from mtkit.workflow.adaptation.systems import adapt_system

    train, dev = ([(source, target) for source, target in read_rows(paths)] for paths in (args.bitext, args.dev))
    texts = Texts(train, dev, list(read_lines(args.mono)) if args.mono else [])
    settings = Settings(**{field.name: vars(args)[field.name] for field in fields(Settings)})
    with ExitStack() as stack:
        work = args.work or Path(stack.enter_context(TemporaryDirectory(prefix="mtkit-adapt-")))
        comparison = adapt_system(args.system, Pair(args.src, args.tgt), texts, args.output, work, settings,
                                  Resources(args.threads, args.device, args.max_memory))
    if comparison:
        verdict = "the system is the adapted one" if comparison.is_gain or args.keep_adapted else \
            "the adapted system is no better on the dev set, so the original is kept"
        write_lines([comparison.line("dev"), verdict])

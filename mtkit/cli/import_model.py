"""Turn a Marian or OPUS-MT model into a system that translates raw text.

Its models/main is an ordinary neural model, for score-pairs, export-model and train-nmt --init.
"""

import argparse
import tempfile
from pathlib import Path

FILTER = False
EXAMPLE = """\
import-model opus-mt-en-de --output imported
echo 'Good morning.' | translate imported"""

UNDETERMINED = "und"  # ISO 639's code for a language that is not known


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR",
                        help="in Hugging Face layout: config.json, the weights, vocab.json, source.spm, target.spm")
    parser.add_argument("--output", required=True, metavar="DIR", help="the system directory to write")
    parser.add_argument("--src", metavar="LANG", help="the source language (default: as tokenizer_config.json says)")
    parser.add_argument("--tgt", metavar="LANG", help="the target language (default: likewise)")


def run(args: argparse.Namespace) -> None:
    from mtkit.neural.exchange.marian import read_marian
    from mtkit.neural.model_directory import write_model
    from mtkit.system.directory import build_system, text_steps

    marian = read_marian(args.folder)
    source = args.src or marian.source_language or UNDETERMINED
    target = args.tgt or marian.target_language or UNDETERMINED
    with tempfile.TemporaryDirectory() as model:
        write_model(Path(model), marian.description, marian.weights)
        Path(model).chmod(0o755)  # The copy takes this mode, and a temporary directory is private.
        build_system(args.output, [model], source, target, text_steps(tokenizer="whitespace"))

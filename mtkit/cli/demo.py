"""Train, tune and score a small system on the shipped sample, and show some of its translations.

The sample is about 2,000 model-written English-German pairs. Nothing is downloaded.
"""

import argparse
import shlex
from itertools import islice
from pathlib import Path

from mtkit.cli.recipe import run_recipe
from mtkit.streams import read_parallel, write_lines
from mtkit.workflow.makefiles import RECIPES

FILTER = False
EXAMPLE = """\
mtkit demo --work demo
mtkit demo --recipe nmt"""

SHOWN_SENTENCES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipe", default="pbsmt", metavar="NAME",
                        help="which recipe to run; nmt is the neural one (default: %(default)s)")
    parser.add_argument("--work", type=Path, default="mtkit-demo", metavar="DIR",
                        help="the recipe's work folder (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    sample = RECIPES / "sample"
    data = [f"--{name}={sample / name}" for name in ("train", "dev", "test")]
    run_recipe(args.recipe, ["--src=en", "--tgt=de", *data, f"--work={args.work}"])
    rows = read_parallel(sample / "test.en", args.work / "test.hyp", sample / "test.de")
    for source, translation, reference in islice(rows, SHOWN_SENTENCES):
        write_lines(["", f"source       {source}", f"translation  {translation}", f"reference    {reference}"])
    system = shlex.quote(str(args.work / "system"))
    write_lines(["", f"Try it: echo 'Where is my key?' | mtkit translate {system}"])

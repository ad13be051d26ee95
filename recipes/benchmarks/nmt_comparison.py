"""Train each architecture and each kind of unit for the same CPU time, and score them on test2016. Prints Markdown.

A second run resumes, and keeps the models that are finished.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

from measuring import print_table
from sacrebleu import corpus_bleu

from mtkit.cli import train_nmt
from mtkit.cli.main import build_parser
from mtkit.neural.devices import tune_for_training
from mtkit.neural.training.interruption import Interruption
from mtkit.neural.training.trainer import train
from mtkit.streams import read_lines

SYSTEMS = [
    *((architecture, "bpe") for architecture in ("transformer", "conv", "attention", "rnn")),
    *(("transformer", units) for units in ("sentencepiece", "word", "char")),
]
SOURCE_LENGTHS = {"up to 10": range(11), "11 to 15": range(11, 16), "16 to 20": range(16, 21), "more": range(21, 999)}


def mtkit(*arguments, stdin=None):
    subprocess.run([sys.executable, "-m", "mtkit", *map(str, arguments)], stdin=stdin, check=True)


def trained(args, architecture, units):
    model, codes = args.work / f"{architecture}-{units}", args.work / f"{units}.codes"
    pairs, dev = ([args.data / f"{name}.{side}" for side in ("en", "de")] for name in ("train", "val"))
    if units != "word" and not codes.exists():
        mtkit("learn-bpe", "--type", units, "-s", 10_000, *pairs, "--output", codes)
    flags = [
        *pairs, "--dev", *dev, "--output", model, "--arch", architecture, "--device", "cpu",
        *(["--max-vocabulary", 10_000] if units == "word" else ["--codes", codes]),
        "--max-minutes", args.minutes, "--validate-every", 10**9,
    ]
    job = train_nmt.job_from(build_parser("train-nmt", train_nmt).parse_args(list(map(str, flags))))
    train(job, Interruption(), clock=time.process_time)
    return model


def row(args, architecture, units):
    model = trained(args, architecture, units)
    with open(args.data / "test2016.en") as source:
        mtkit("decode-beam", model, "--threads", 1, "--device", "cpu", "--output", model / "test.hyp", stdin=source)
    paths = (args.data / "test2016.en", model / "test.hyp", args.data / "test2016.de")
    lines = list(zip(*map(read_lines, paths), strict=True))
    groups = [[line for line in lines if len(line[0].split()) in lengths] for lengths in SOURCE_LENGTHS.values()]
    first, *_, last = map(json.loads, read_lines(model / "log.jsonl"))
    return [architecture, units, f"{first['parameters']:,}", f"{last['epoch']:.1f}", *map(bleu, [lines, *groups])]


def bleu(lines):
    _, outputs, references = zip(*lines, strict=True)
    return f"{corpus_bleu(outputs, [references], tokenize='none', force=True).score:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="tokenised Multi30k: train, val, test2016; .en, .de")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=2, help="of CPU time for each model (default: %(default)s)")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    tune_for_training(threads=1)
    header = ["Architecture", "Units", "Parameters", "Epochs", "BLEU", *(f"Words: {name}" for name in SOURCE_LENGTHS)]
    print_table(header, (row(args, *system) for system in SYSTEMS))


if __name__ == "__main__":
    main()

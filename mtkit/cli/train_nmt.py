"""Train a neural translation model; the same command resumes it.

The network's size, the length of the run, the batch size and the learning rate are fitted to the corpus unless given.
From the first validation on, the output folder holds the best model so far. TERM, USR1 or Ctrl-C saves and exits with
status 75. Under torchrun, the processes share each batch, so their number does not change the updates.
"""

import argparse
import dataclasses
import math
import os
import re
from pathlib import Path
from typing import Any

from mtkit.cli import options
from mtkit.cli.metric_options import add_metric
from mtkit.neural.kind import neural_folder
from mtkit.neural.network_settings import PRESETS, NetworkSettings
from mtkit.neural.training.interruption import Interruption
from mtkit.neural.training.settings import Job, TrainingSettings
from mtkit.streams import available_cpus, split_tokens

FILTER = False
EXAMPLE = """\
train-nmt tok.en tok.de --dev dev.en dev.de --codes codes --max-updates 5 --output trial
train-nmt tok.en tok.de --dev dev.en dev.de --codes codes --preset base --output model
train-nmt legal.en legal.de --dev legal-dev.en legal-dev.de --init model --output legal-model
torchrun --standalone --nproc-per-node 4 --no-python train-nmt tok.en tok.de --dev dev.en dev.de --output model"""

COUNT: dict[str, Any] = {"type": options.positive_int, "metavar": "N"}
COUNT_OR_ZERO: dict[str, Any] = {"type": options.non_negative_int, "metavar": "N"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_bitext(parser)
    parser.add_argument("--dev", nargs=2, required=True, metavar=("SRC", "TGT"),
                        help="held-out pairs, which choose the best weights and decide on stopping early")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="the model directory")
    parser.add_argument("--codes", type=Path, metavar="FILE",
                        help="from learn-bpe; the model keeps them, and reads and writes whole words")
    parser.add_argument("--init", type=Path, metavar="MODEL",
                        help="fine-tune this model or system, keeping its sizes, codes and vocabulary")
    parser.add_argument("--links", metavar="FILE",
                        help="align's links for the pairs; a transformer then learns much faster, and gives word links")
    parser.add_argument("--hints", metavar="LANG",
                        help="with --links, learn to use and inflect required terms; LANG is the target language")
    parser.add_argument("--max-length", **COUNT, default=Job.max_length,
                        help="skip pairs with more pieces on either side (default: %(default)s)")
    parser.add_argument("--max-vocabulary", **COUNT,
                        help="keep only the commonest tokens (default: 50000 words, or all pieces with --codes)")
    parser.add_argument("--tensorboard", type=options.output_file, metavar="DIR",
                        help="also write the log's curves there; it needs the tensorboard extra")
    options.add_threads(parser)
    options.add_device(parser)
    options.add_seed(parser)
    _add_source_options(parser.add_argument_group("what the source holds besides words"))
    _add_network_options(parser.add_argument_group("network"))
    _add_learning_options(parser.add_argument_group(
        "learning", "A big run trains a new Transformer of width 512 or more on 25 million target tokens or more."
    ))
    _add_stopping_options(parser.add_argument_group(
        "stopping", "A linear decay reaches zero at the first limit. With none given, the limits fit the corpus."
    ))


def _add_source_options(group: Any) -> None:
    group.add_argument("--tgt", dest="target_languages", type=_languages, action="extend", metavar="LANG,LANG",
                       help="several target languages; each source begins with its own, as in <2de>")
    group.add_argument("--language-temperature", type=_one_or_more, default=Job.language_temperature, metavar="T",
                       help="a target language's share is its size ** (1 / T); 1 is as it is (default: %(default)s)")
    group.add_argument("--tag", dest="tags", type=_token, action="append", metavar="TAG",
                       help="a token that steers the model where it begins a source, such as '<formal>'; repeat it")
    group.add_argument("--context", **COUNT_OR_ZERO,
                       help="also read the N sentences before; an empty line on both sides ends a document")
    group.add_argument("--context-sides", choices=("both", "source"),
                       help="whether their translations are read too; source decodes faster (default: both)")
    group.add_argument("--factors", action="store_true",
                       help="tokens are word|lemma|tag: embed the source's factors, and learn the target's words")


def _add_network_options(group: Any) -> None:
    group.add_argument("--arch", dest="architecture", metavar="NAME",
                       help="transformer (the default), attention, rnn, conv, or a plug-in's")
    group.add_argument("--preset", choices=("auto", *PRESETS),
                       help="sizes, which the flags below override (default: auto, by the corpus and the GPU's memory; "
                            "that is tiny on a CPU, or if a flag gives a size)")
    group.add_argument("--width", **COUNT, help="of embeddings and hidden states")
    group.add_argument("--encoder-layers", **COUNT, help="depth of the encoder")
    group.add_argument("--decoder-layers", **COUNT, help="depth of the decoder")
    group.add_argument("--tie", choices=("all", "target", "none"),
                       help="which embeddings the output layer shares (default: all)")
    group.add_argument("--feed-forward", **COUNT, help="transformer: inner width")
    group.add_argument("--heads", **COUNT, help="transformer: attention heads")
    group.add_argument("--norm", choices=("pre", "post"),
                       help="transformer: layer norm before or after each block (default: pre)")
    group.add_argument("--cell", choices=("gru", "lstm", "ssru"),
                       help="rnn and attention: the recurrent unit (default: gru); transformer: ssru replaces the "
                            "decoder's self-attention")
    group.add_argument("--attention", choices=("bilinear", "additive"),
                       help="attention: how a source word is scored (default: bilinear)")
    group.add_argument("--kernel-width", **COUNT, help="conv: tokens that a layer sees (default: 3)")


def _add_learning_options(group: Any) -> None:
    group.add_argument("--optimizer", choices=("muon", "adam"),
                       help="(default: muon; adam with --init or in a big run)")
    group.add_argument("--learning-rate", type=options.positive_float, metavar="X",
                       help="its peak (default: fitted to the width; a tenth of that with --init)")
    group.add_argument("--warmup", **COUNT_OR_ZERO, help="updates until the peak (default: 8%% of the run, up to 4000)")
    group.add_argument("--decay", choices=("linear", "inverse-sqrt"),
                       help="how the rate falls after its peak (default: linear; inverse-sqrt in a big run)")
    group.add_argument("--batch-tokens", **COUNT,
                       help="pairs times longest sentence, for all processes together (default: fitted to the corpus)")
    group.add_argument("--accumulate", **COUNT,
                       help="batches in each update (default: 1); one that overfills a GPU is split by itself")
    group.add_argument("--dropout", type=_below_one, metavar="P", help="(default: 0.1; up to 0.3 in a big run)")
    group.add_argument("--subword-dropout", type=_below_one, metavar="P",
                       help="cut this share of the pieces in two, anew at each update (default: off)")
    group.add_argument("--word-dropout", type=_below_one, metavar="P",
                       help="hide this share of the target's pieces from the decoder, and half that of the source's "
                            "(default: off)")
    group.add_argument("--label-smoothing", type=_below_one, metavar="P", default=TrainingSettings.label_smoothing,
                       help="(default: %(default)s)")
    group.add_argument("--r-drop", type=_zero_or_more, metavar="X",
                       help="run each batch twice, and penalise the two outputs' divergence by X (default: off)")
    group.add_argument("--weight-decay", type=_zero_or_more, metavar="X", help="(default: 0.1; 0 in a big run)")
    group.add_argument("--clip-norm", type=_zero_or_more, metavar="X", default=TrainingSettings.clip_norm,
                       help="largest gradient norm; 0 is any (default: %(default)s)")
    group.add_argument("--precision", choices=("auto", "float32", "bfloat16", "float16"),
                       help="of matrix products (default: bfloat16 where the hardware has it, or else on a GPU float16 "
                            "with loss scaling)")


def _add_stopping_options(group: Any) -> None:
    group.add_argument("--max-updates", **COUNT, help="limit in updates")
    group.add_argument("--max-epochs", **COUNT, help="limit in passes over the corpus")
    group.add_argument("--max-minutes", type=options.positive_float, metavar="X",
                       help="limit in wall-clock minutes, summed over resumed runs")
    group.add_argument("--validate-every", **COUNT, help="updates between validations (default: a tenth of the run)")
    add_metric(group, "what validation chooses the best weights by")
    group.add_argument("--patience", **COUNT_OR_ZERO, default=TrainingSettings.patience,
                       help="stop after N validations with no new best score or loss; 0 never (default: %(default)s)")
    group.add_argument("--average", **COUNT,
                       help="at the end, also try the mean of the last N validations' weights (default: 3; 5 in a "
                            "big run)")


def _zero_or_more(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number from 0 up, not '{text}'")


def _one_or_more(text: str) -> float:
    if (value := options.positive_float(text)) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, not '{text}'")
    return value


def _token(text: str) -> str:
    if split_tokens(text) != [text]:
        raise argparse.ArgumentTypeError(f"expected one token, with no spaces, not '{text}'")
    return text


def _languages(text: str) -> list[str]:
    languages = re.findall(r"[^,\s]+", text)
    if not languages or not all(re.fullmatch(r"\w[\w@.-]*", language) for language in languages):
        raise argparse.ArgumentTypeError(f"expected language codes such as de,fr, not '{text}'")
    return languages


def _below_one(text: str) -> float:
    if (value := options.fraction(text)) == 1:
        raise argparse.ArgumentTypeError(f"expected a number below 1, not '{text}'")
    return value


def job_from(args: argparse.Namespace) -> Job:
    def given(kind: Any) -> dict[str, Any]:
        values = {field.name: getattr(args, field.name, None) for field in dataclasses.fields(kind)}
        return {name: value for name, value in values.items() if value is not None}

    training, init = given(TrainingSettings), args.init and neural_folder(args.init)
    if args.batch_tokens:
        training["update_tokens"] = args.batch_tokens * (args.accumulate or 1)
    # A recipe asks through the environment, which also reaches a train-nmt inside the user's own TRAIN.
    job = Job(**given(Job), sets_aside=bool(os.environ.get("MTKIT_SET_ASIDE")))
    preset = None if args.preset == "auto" else args.preset
    return dataclasses.replace(job, network=given(NetworkSettings), training=training, init=init, preset=preset)


def run(args: argparse.Namespace) -> None:
    interruption = Interruption()
    interruption.listen()  # Before torch's slow import, in which USR1 would otherwise kill the process.
    from mtkit.neural.devices import tune_for_training
    from mtkit.neural.training.trainer import train

    # torchrun's processes on one machine share its CPUs, once the first of them has encoded the corpus on all.
    tune_for_training(min(args.threads, max(1, available_cpus() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))))
    train(job_from(args), interruption)

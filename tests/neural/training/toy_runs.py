"""Small training runs, in this process where that saves starting torch again."""

import json
import random

import torch

from mtkit.cli import train_nmt
from mtkit.cli.main import build_parser
from mtkit.neural.model_directory import read_tensors
from mtkit.neural.training.corpus_writer import CorpusWriter
from mtkit.neural.training.encoding import PairEncoder
from mtkit.neural.training.interruption import Interruption
from mtkit.neural.training.trainer import train
from mtkit.text.subwords import WholeWords
from tests.support import write

SMALL = ["--width", 32, "--heads", 2, "--feed-forward", 64, "--encoder-layers", 1, "--decoder-layers", 1]
ON_ONE_CPU = ["--threads", 1, "--device", "cpu", "--precision", "float32"]
ON_GPU = ["--device", "cuda", "--precision", "auto"]


def corpus_arguments(folder, sources, targets=None, dev=None):
    """Write the pairs, and return the arguments that name them. By default the first eight are also the dev set."""
    targets = sources if targets is None else targets
    sides = [sources, targets, *(dev or (sources[:8], targets[:8]))]
    paths = [
        write(folder / name, "".join(f"{line}\n" for line in lines))
        for name, lines in zip(("train.src", "train.tgt", "dev.src", "dev.tgt"), sides, strict=True)
    ]
    return [*paths[:2], "--dev", *paths[2:], *SMALL, *ON_ONE_CPU]


def counting_pairs(folder):
    return corpus_arguments(folder, [f"w{number} w{number + 1}" for number in range(1, 41)])


def random_lines(count, seed=0, longest=5):
    draws = random.Random(seed)
    return [" ".join(draws.choices("abcdef", k=draws.randint(1, longest))) for _ in range(count)]


def encoded(pairs, segmenter=None, most_tokens=None, max_length=50):
    """The corpus, its vocabulary and the size of its output layer."""
    writer = CorpusWriter(PairEncoder(*[segmenter or WholeWords()] * 2, "pairs", max_length))
    writer.read([pairs[:2], pairs[2:]])
    vocabulary, outputs = writer.vocabulary(most_tokens)
    return writer.in_memory(vocabulary, outputs), vocabulary, outputs


def train_here(output, *arguments, interruption=None, **settings):
    torch.set_num_threads(1)
    args = build_parser("train-nmt", train_nmt).parse_args([*map(str, arguments), "--output", str(output)])
    train(train_nmt.job_from(args), interruption or Interruption(), **settings)
    return output


def events(model, kind):
    entries = map(json.loads, (model / "log.jsonl").read_text().splitlines())
    return [entry for entry in entries if entry["event"] == kind]


def saved_state(model):
    """The latest weights and optimiser state, and the history beside them."""
    tensors = read_tensors(model / "checkpoint" / "state.safetensors")
    return tensors, json.loads(tensors.pop("history").numpy().tobytes())


def assert_same_outcome(first, second):
    (tensors, history), (other_tensors, other_history) = saved_state(first), saved_state(second)
    torch.testing.assert_close(tensors, other_tensors, atol=0, rtol=0)
    assert history["updates"] == other_history["updates"]
    assert (first / "weights.safetensors").read_bytes() == (second / "weights.safetensors").read_bytes()
    scores = [[(each["epoch"], each["loss"]) for each in events(run, "validation")] for run in (first, second)]
    assert scores[0] == scores[1]

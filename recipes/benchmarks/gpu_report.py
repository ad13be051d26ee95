"""Run the GPU tests, train Transformers, decode with one, and print a report in Markdown.

It makes up its own corpus, with the vocabulary and sentence lengths of a WMT task. Each part runs in a process of its
own under a time limit, so the whole takes under ten minutes, and a part that fails does not cost the others.
"""

import argparse
import math
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import torch
from measuring import print_table
from nmt_training import matrix_peak, operations, seconds_of

from mtkit import __version__
from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.decoding.protocol import Request
from mtkit.models.opening import open_decoder
from mtkit.neural.devices import choose_device, tune_for_training
from mtkit.neural.exchange.ctranslate2_export import export_ctranslate2
from mtkit.neural.exchange.ctranslate2_files import FOLDER
from mtkit.neural.model_directory import read_description
from mtkit.neural.search.ctranslate2_engine import open_translator
from mtkit.neural.search.cublas import ADVICE, load_cublas
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.tasks import DEFAULT_BEAM
from mtkit.neural.training.batching import Batches
from mtkit.neural.training.checkpoint import RunFolder
from mtkit.neural.training.corpus import open_corpus
from mtkit.neural.training.defaults import PAPER_UPDATE_TOKENS, REFERENCE_RATES, REFERENCE_UPDATE_TOKENS
from mtkit.neural.training.interruption import Interruption
from mtkit.neural.training.precision import Precision
from mtkit.neural.training.settings import Job
from mtkit.neural.training.trainer import train
from mtkit.streams import UserError, available_cpus, read_rows, write_lines

SCRIPT = Path(__file__).resolve()
FULL = argparse.Namespace(words=32_000, pairs=150_000, warm_up=6, seconds=12, sentences=2048, singles=20)
TRIAL = argparse.Namespace(words=200, pairs=300, warm_up=0, seconds=0.5, sentences=4, singles=1)
FIRST_UPDATES = 5
PEER_TOKENS = 24_000  # in a batch; with 6,000 an H100 is far slower
TEST_SECONDS = 110
FIGURES = "figures\t"  # begins the line with a part's result
# For each preset, as `train-nmt` would choose them for a corpus that suits it.
SETTINGS = {"base": {"optimizer": "adam", "learning_rate": 7e-4, "update_tokens": PAPER_UPDATE_TOKENS},
            "tiny": {"optimizer": "muon", "learning_rate": REFERENCE_RATES["muon"],
                     "update_tokens": REFERENCE_UPDATE_TOKENS}}
# Each part's time limit. The first of the training parts makes the model, and the first of the others the usual text.
TRAINING = {"base": 70, "base, compiled": 120, "tiny": 45, "tiny, no graphs": 45}
DECODING = {"float32": 40, "bfloat16": 40, "bfloat16, no graphs": 40, "CTranslate2, float32": 50,
            "CTranslate2 alone, float32": 30}
VARIABLES = {"compiled": "MTKIT_COMPILE", "no graphs": "MTKIT_PLAIN"}


def write_corpus(work, size):
    """Words by Zipf's law. A target is its source backwards, made a little longer or shorter."""
    draws, odds = np.random.default_rng(1), 1 / np.arange(5, size.words + 5)
    lengths = draws.lognormal(3.2, 0.5, size.pairs + size.sentences).astype(int).clip(2, 150)
    words = np.array([f"w{number}" for number in range(size.words)], object)
    sources = np.split(draws.choice(words, lengths.sum(), p=odds / odds.sum()), lengths.cumsum()[:-1])
    targets = (np.resize(source[::-1], round(len(source) * draws.uniform(0.85, 1.15))) for source in sources)
    pairs = [(" ".join(source), " ".join(target)) for source, target in zip(sources, targets, strict=True)]
    write_lines(map("\t".join, pairs[: size.pairs]), work / "train")
    write_lines(map("\t".join, pairs[size.pairs :]), work / "test")
    write_lines(map("\t".join, pairs[size.pairs :][: 1 + size.sentences // 50]), work / "dev")


class Stopwatch:
    """The trainer's clock, which it reads once at its start and once before each update.

    It starts after the first updates, which may compile, and some seconds more, in which most shapes are recorded.
    """

    def __init__(self, size, device):
        self._size, self._device, self._warm_at, self._start = size, device, math.inf, None
        self.first_update, self.updates, self.seconds = 0, -2, 0.0

    def __call__(self):
        if self.seconds < self._size.seconds:
            self.updates += 1
            if self.updates == FIRST_UPDATES:
                self._warm_at = self._once_idle() + self._size.warm_up
            if not self._start and time.perf_counter() >= self._warm_at:
                self.first_update, self._start = self.updates, self._once_idle()
            elif self._start and time.perf_counter() - self._start >= self._size.seconds:
                self.seconds = self._once_idle() - self._start
        return self.seconds

    def _once_idle(self):
        if self._device.type == "cuda":
            torch.cuda.synchronize(self._device)
        return time.perf_counter()


def training(work, part, size, device, peak):
    """Target tokens a second, the share of the peak, and the memory."""
    model, preset = work / part, "tiny" if size is TRIAL else part.partition(",")[0]
    settings = {"warmup": 400, "max_minutes": size.seconds / 60, "validate_every": 10**9, "average": 1}
    settings |= SETTINGS[preset]
    if size is TRIAL:
        settings["update_tokens"] = 256
    job = Job([str(work / "train")], [str(work / "dev")], model, preset=preset, training=settings, device=str(device))
    clock = Stopwatch(size, device)
    tune_for_training(min(available_cpus(), 4))
    train(job, Interruption(), clock)
    corpus = open_corpus(RunFolder(model).corpus)[0]
    batches = Batches(corpus, settings["update_tokens"], seed=1)
    pairs = np.concatenate([batches.pairs(number) for number in range(clock.first_update, clock.updates)])
    sources, targets = corpus.source.lengths()[pairs], corpus.target.lengths()[pairs]
    rate = operations(read_description(model).settings, sources, targets) / clock.seconds
    memory = f"{torch.cuda.max_memory_reserved(device) / 2**30:.1f}" if device.type == "cuda" else "-"
    return f"{targets.sum() / clock.seconds:,.0f}", f"{rate / peak:.1%}", memory


def by_mtkit(model, load):
    decode = partial(open_decoder(model, load).decode, options=SearchOptions(links=False))
    return lambda requests: [" ".join(best.tokens) for best, *_ in decode(requests)]


def by_ctranslate2(model, load):
    """In its own large batches, and with one length limit for all. An export's tokens are the ids."""
    translator, pieces = open_translator(model / FOLDER, load, "export it again"), Pieces(read_description(model))

    def translate(requests):
        sources = [list(map(str, pieces.task(request).inputs)) for request in requests]
        results = translator.translate_batch(sources, beam_size=DEFAULT_BEAM, batch_type="tokens",
                                             max_batch_size=PEER_TOKENS)
        return [" ".join(pieces.output_tokens[int(number)] or "" for number in each.hypotheses[0]) for each in results]

    return translate


def decoding(work, part, size, device):
    """Sentences and tokens a second, the time of one sentence alone, and the share of unchanged lines. Beam 5."""
    model, is_exported = work / next(iter(TRAINING)), "CTranslate2" in part
    if is_exported:
        if device.type == "cuda" and not load_cublas():
            return f"not run: {ADVICE}", "-", "-", "-"
        export_ctranslate2(model)
    load = LoadOptions(threads=1, device=str(device), engine="ctranslate2" if is_exported else "torch",
                       precision="bfloat16" if "bfloat16" in part else "float32")
    translate = (by_ctranslate2 if "alone" in part else by_mtkit)(model, load)
    requests = [Request(source.split(), line) for line, (source, _) in enumerate(read_rows([work / "test"]))]
    lines, usual = translate(requests), work / "translations"
    if not usual.exists():
        write_lines(lines, usual)
    same = np.mean(np.array(lines) == usual.read_text().splitlines())
    tokens = sum(len(line.split()) + 1 for line in lines)
    seconds = median(seconds_of(partial(translate, requests), device) for _ in range(3))
    single = median(seconds_of(partial(translate, [request]), device) for request in requests[: size.singles])
    return f"{len(lines) / seconds:,.0f}", f"{tokens / seconds:,.0f}", f"{single * 1000:.0f}", f"{same:.1%}"


def run_limited(command, seconds, **variables):
    """Whether it succeeded, and the lines that it wrote."""
    with TemporaryFile("w+") as log, subprocess.Popen(
        command, cwd=SCRIPT.parents[2], env=os.environ | variables, stdout=log, stderr=log, start_new_session=True
    ) as process:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            print(f"\nstopped after {seconds} seconds", file=log, flush=True)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        log.seek(0)
        return process.wait() == 0, log.read().splitlines()


def gpu_test_files():
    """Collecting the other tests would need all that they import."""
    return [path for path in sorted(SCRIPT.parents[2].glob("tests/**/test_*.py")) if "mark.gpu" in path.read_text()]


def describe(device, dtype, rated):
    """Print what the figures depend on, and return the peak that they are shares of."""
    print(f"mtkit {__version__}; torch {torch.__version__}")
    if device.type == "cuda":
        gpu = torch.cuda.get_device_properties(device)
        print(f"{gpu.name}, compute capability {gpu.major}.{gpu.minor}, {gpu.total_memory / 2**30:.0f} GiB; "
              f"CUDA {torch.version.cuda}; {available_cpus()} CPUs")
    measured = matrix_peak(torch.mm, dtype, device)
    print(f"Large products in {dtype} reach {measured / 1e12:.3g} TFLOP/s. The shares below are of "
          f"{f'the rated {rated:g}' if rated else 'that'}.\n", flush=True)
    return rated * 1e12 if rated else measured


def report(args, work):
    peak = describe(args.device, Precision("auto", args.device).dtype, args.peak)
    logs, failed = {}, []

    def run(name, command, seconds, **variables):
        succeeded, lines = run_limited([sys.executable, *command], seconds, **variables)
        if not succeeded:
            failed.append(name)
            logs[name] = lines[-40:]
            return "failed; see below"
        logs[name] = [line for line in lines if "warning:" in line or "ran out of" in line]
        return next((line.removeprefix(FIGURES) for line in lines if line.startswith(FIGURES)), lines[-1])

    def rows(parts):
        flags = [f"--device={args.device}", f"--peak={peak / 1e12}", *["--trial"] * args.trial]
        for part, seconds in parts.items():
            if not ("compiled" in part and args.trial):
                variables = {name: str(int(word in part)) for word, name in VARIABLES.items()}
                yield [part, *run(part, [SCRIPT, *flags, "--part", part, work], seconds, **variables).split("\t")]

    if args.device.type == "cuda":
        tests = ["-m", "pytest", "--quiet", "--tb=short", f"--numprocesses={min(available_cpus(), 6)}",
                 "-m", "gpu", *gpu_test_files()]
        print(f"GPU tests: {run('GPU tests', tests, TEST_SECONDS)}\n", flush=True)
    write_corpus(work, TRIAL if args.trial else FULL)
    print_table(["Training", "Target tokens a second", "Of the peak", "GPU memory, GiB"], rows(TRAINING))
    print_table(["Decoding", "Sentences a second", "Target tokens a second", "One sentence alone, ms", "Same lines"],
                rows(DECODING))
    for name in filter(logs.get, logs):
        print(f"{name}:\n", *(f"    {line}" for line in logs[name]), "", sep="\n")
    return bool(failed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--peak", type=float, metavar="TFLOPS", help="the GPU's rated peak, without sparsity")
    parser.add_argument("--trial", action="store_true", help="a tiny network and no compiling, to try this script")
    parser.add_argument("--part", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    try:
        args.device = choose_device(args.device)
    except UserError as error:
        sys.exit(f"{error} --trial")
    if not args.part:
        with TemporaryDirectory(prefix="mtkit-gpu-report-") as work:
            sys.exit(report(args, Path(work)))
    part, work, size = args.part[0], Path(args.part[1]), TRIAL if args.trial else FULL
    if part in TRAINING:
        figures = training(work, part, size, args.device, args.peak * 1e12)
    else:
        figures = decoding(work, part, size, args.device)
    print(FIGURES + "\t".join(figures))


if __name__ == "__main__":
    main()

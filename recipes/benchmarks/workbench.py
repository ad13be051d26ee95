"""The folder in which benchmarks run, and the inputs that they share. Preparing an input is never timed."""

import shlex
import shutil
import subprocess
import sys
from itertools import islice

from measuring import measure, median_cost

from mtkit.streams import available_cpus, read_lines, write_lines

HANSARDS_PAIRS = 100_000
LARGER_PAIRS = 100_000  # of Europarl, for the speed-up with threads
SHORTEST_TEST_SET = 20


class Workbench:
    """Each method that makes an input returns its name in the folder, and makes it only once."""

    def __init__(self, data, folder, repeats, most_pairs):
        self.data, self.folder, self.repeats, self.most_pairs = data, folder, repeats, most_pairs

    def run(self, command, cpus=None):
        return measure(command, self.folder, cpus or available_cpus())

    def output_of(self, command):
        return subprocess.check_output(command, shell=True, cwd=self.folder, text=True).strip()

    def in_turn(self, *runs):
        """The median cost of each (command, CPUs). The first runs once beforehand, which compiles its kernels."""
        self.run(*runs[0])
        rounds = [[self.run(*run) for run in runs] for _ in range(self.repeats)]
        return [median_cost(costs) for costs in zip(*rounds, strict=True)]

    def made(self, name, command):
        if not (self.folder / name).exists():
            self.run(command)
        return name

    def lines(self, name):
        return read_lines(self.folder / name)

    def copied(self, name, relative, most_lines=None):
        """A file of the data folder, uncompressed, and cut if the run is only a trial."""
        found = [path for path in (self.data / relative, self.data / f"{relative}.gz") if path.exists()]
        if not found:
            sys.exit(f"there is no {self.data / relative}; docs/benchmarks.md lists what the data folder holds")
        limits = [most_lines]
        if self.most_pairs and not relative.startswith("hansards/test"):
            limits.append(self.most_pairs if "train" in relative else max(self.most_pairs // 50, SHORTEST_TEST_SET))
        if not (self.folder / name).exists():
            write_lines(islice(read_lines(found[0]), min(filter(None, limits), default=None)), self.folder / name)
        return name

    def multi30k(self, part="train"):
        """Source and target, tokenised."""
        return [self.copied(f"multi30k.{part}.{side}", f"multi30k/tok/{part}.{side}") for side in ("en", "de")]

    def europarl(self, part="train", pairs=None):
        """Source and target, raw."""
        name = f"europarl.{part}{pairs or ''}"
        return [self.copied(f"{name}.{side}", f"europarl/{part}.{side}", pairs) for side in ("en", "fr")]

    def tokenized(self, raw):
        return self.made(f"tok.{raw}", f"tokenize -l {raw[-2:]} < {raw} > tok.{raw}")

    def hansards(self):
        """Source and target, with the hand-aligned test pairs last."""
        for side in ("en", "fr"):
            train = self.copied(f"hansards.train.{side}", f"hansards/train.{side}", HANSARDS_PAIRS)
            test = self.copied(f"hansards.test.{side}", f"hansards/test.{side}")
            self.made(f"hansards.{side}", f"cat {train} {test} > hansards.{side}")
        return ["hansards.en", "hansards.fr"]

    def error_rate(self, links):
        """On Hansards."""
        gold = self.copied("hansards.gold", "hansards/test.gold")
        return self.output_of(f"tail -n $(wc -l < {gold}) {links} | aer {gold}").split()[2]

    def links(self, source, target):
        return self.made(f"{source}.links", f"align --method diagonal {source} {target} > {source}.links")

    def tables(self, source, target):
        """The phrase table, the reordering table and the 5-gram model."""
        phrases, reordering, aligned = f"{source}.phrases", f"{source}.reordering", self.links(source, target)
        self.made(phrases, f"extract-phrases {source} {target} {aligned} --reordering-table {reordering} > {phrases}")
        return phrases, reordering, self.made(f"{target}.arpa", f"train-lm -o 5 < {target} > {target}.arpa")

    def model(self, source, target, *flags):
        phrases, reordering, arpa = self.tables(source, target)
        parts = f"--phrases {phrases} --reordering {reordering} --lm {arpa} {shlex.join(flags)}"
        return self.made(f"{source}.model", f"compile-model {parts} --output {source}.model")

    def remove(self, *names):
        for path in (self.folder / name for name in names):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

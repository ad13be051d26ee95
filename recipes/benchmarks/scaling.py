"""How time and memory change with a second thread and with ten times the data, and what the whole recipe costs."""

import filecmp
import json
from statistics import mean

from measuring import print_table
from workbench import LARGER_PAIRS

from mtkit.streams import available_cpus

EUROPARL_PAIRS = 300_000
SEEDS = (1, 2, 3)


def threads(bench):
    if available_cpus() < 2:
        print("The speed-up with two threads needs two CPUs.\n")
        return
    corpora = {
        "Multi30k": (*bench.multi30k(), bench.multi30k("test2016")[0]),
        "Europarl": tuple(map(bench.tokenized, [*bench.europarl(pairs=LARGER_PAIRS), bench.europarl("test")[0]])),
    }
    rows = (row for name, files in corpora.items() for row in _thread_rows(bench, name, *files))
    print_table(["Stage", "Corpus", "Wall s, one thread", "Two threads", "Speed-up", "Same bytes"], rows)


def recipe(bench):
    """The phrase-based recipe on Multi30k, on one core."""
    data = [bench.multi30k(part)[0].removesuffix(".en") for part in ("train", "val", "test2016")]
    _compile_kernels(bench)
    runs = [_run_recipe(bench, f"multi30k-{seed}", "de", data, f"--tokenized --seed {seed}", cpus=1) for seed in SEEDS]
    rows = [[seed, f"{cost.cpu:.1f}", f"{cost.wall:.1f}", f"{cost.peak_mib:.0f}", f"{bleu:.2f}"]
            for seed, (cost, bleu, _) in zip(SEEDS, runs, strict=True)]
    means = ["mean", f"{mean(cost.cpu for cost, _, _ in runs):.1f}", "", "", f"{mean(bleu for _, bleu, _ in runs):.2f}"]
    print_table(["Multi30k recipe, seed", "CPU s", "Wall s", "Peak MiB", "BLEU"], [*rows, means])


def scale(bench):
    """The phrase-based recipe on raw Europarl: a tenth of it, and all."""
    largest = bench.most_pairs or EUROPARL_PAIRS
    sizes = largest // 10, largest
    held_out = [bench.europarl(part)[0].removesuffix(".en") for part in ("dev", "test")]
    _compile_kernels(bench)
    (small, small_bleu, small_stages), (large, large_bleu, large_stages) = (
        _run_recipe(bench, f"europarl-{size}", "fr", [bench.europarl(pairs=size)[0].removesuffix(".en"), *held_out])
        for size in sizes
    )
    stages = {name: (*small_stages[name], *figures) for name, figures in large_stages.items()}
    stages["whole recipe"] = small.cpu, small.peak_mib, large.cpu, large.peak_mib
    rows = [
        [name, f"{cpu:.1f}", f"{more_cpu:.1f}", f"{more_cpu / max(cpu, 0.01):.1f}", f"{peak:.0f}", f"{more_peak:.0f}"]
        for name, (cpu, peak, more_cpu, more_peak) in stages.items() if more_cpu >= large.cpu / 1000
    ]
    header = ["Stage", *(f"CPU s, {size:,} pairs" for size in sizes), "Growth", *(f"Peak MiB, {n:,}" for n in sizes)]
    print_table(header, rows)
    print(f"BLEU {small_bleu:.2f} and {large_bleu:.2f}; wall time {small.wall:.0f} s and {large.wall:.0f} s "
          f"on {available_cpus()} CPUs. Stages under a thousandth of the time are left out.\n")


def _thread_rows(bench, corpus, source, target, test):
    model = bench.model(source, target, *(["--filter", test] if corpus == "Europarl" else []))
    links = bench.links(source, target)
    commands = {
        "align": f"align {source} {target}",
        "extract-phrases": f"extract-phrases {source} {target} {links} --reordering-table $n.more",
        "decode-beam": f"decode-beam {model} < {test}",
    }
    for name, command in commands.items():
        one, two = bench.in_turn(*((f"n={n}; : > $n.more; {command} --threads $n > $n.out", n) for n in (1, 2)))
        same = all(filecmp.cmp(bench.folder / f"1.{end}", bench.folder / f"2.{end}", False) for end in ("out", "more"))
        bench.remove("1.out", "2.out", "1.more", "2.more")
        yield [f"`{name}`", corpus, f"{one.wall:.2f}", f"{two.wall:.2f}", f"{one.wall / two.wall:.2f}",
               "yes" if same else "NO"]


def _compile_kernels(bench):
    bench.made("demo", "mtkit demo --work demo")


def _run_recipe(bench, work, target_language, data, flags="", cpus=None):
    """Its cost, its BLEU, and each stage's CPU seconds and peak MiB."""
    sets = " ".join(f"--{name} {prefix}" for name, prefix in zip(("train", "dev", "test"), data, strict=True))
    cost = bench.run(f"mtkit recipe pbsmt --src en --tgt {target_language} {sets} --work {work} {flags}", cpus)
    bleu = json.loads((bench.folder / work / "test.bleu").read_text())["score"]
    _, *rows = (line.split("\t") for line in bench.lines(f"{work}/stages/costs.tsv"))
    bench.remove(work)
    return cost, bleu, {name: (float(cpu), float(peak)) for name, _, cpu, peak in rows}

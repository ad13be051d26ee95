"""Measure document and sentence alignment, and strict cleaning, on spoilt text. docs/corpora.md has the figures."""

import argparse
import random
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import measure

from mtkit.streams import format_row, read_lines, write_lines

DELETED_SHARE = 0.05


def groups_in(lines):
    """Those with two sides, from lines of comma-separated line numbers."""
    return {group for line in lines if all(group := tuple(line.split("\t")[:2]))}


def f1(found, expected):
    return 2 * len(found & expected) / (len(found) + len(expected))


def debates(data, work):
    golds, draw = sorted((data / "europarl" / "documents").glob("*.align")), random.Random(1)
    gold_of = {}
    for side in ("en", "fr"):
        (work / side).mkdir()
        for number, gold in enumerate(draw.sample(golds, len(golds))):
            shutil.copy(gold.with_suffix(f".{side}"), work / side / str(number))
            gold_of[f"{side}/{number}"] = gold
    measure("align-documents en fr > documents", work, 1)
    paired = [line.split("\t") for line in read_lines(work / "documents")]
    found, expected = set(), {(gold, group) for gold in golds for group in groups_in(read_lines(gold))}
    for source, target in paired:
        measure(f"align-sentences {source} {target} --line-numbers > groups", work, 1)
        found |= {(gold_of[source], group) for group in groups_in(read_lines(work / "groups"))}
    right = sum(gold_of[source] == gold_of[target] for source, target in paired)
    print(f"Europarl debates: {right} right pairs, {len(paired) - right} wrong; F1 {f1(found, expected):.3f}")


def deletions(sources, targets, work):
    kept = sorted(random.Random(1).sample(range(len(targets)), round((1 - DELETED_SHARE) * len(targets))))
    write_lines(sources, work / "source")
    write_lines((targets[line] for line in kept), work / "target")
    cost = measure("align-sentences source target --line-numbers > groups", work, 1)
    expected = {(str(line), str(position)) for position, line in enumerate(kept)}
    score = f1(groups_in(read_lines(work / "groups")), expected)
    print(f"{len(sources):,} Multi30k lines with deletions: F1 {score:.3f}; {cost.cpu:.1f} CPU seconds")


def noise(sources, targets, work):
    kinds, targets_shown = ["good"] * len(sources), list(targets)
    for count, line in enumerate(random.Random(1).sample(range(len(sources) - 1), len(sources) // 6)):
        kinds[line], targets_shown[line] = ("shifted", targets[line + 1]) if count % 2 else ("copied", sources[line])
    rows = list(map(format_row, sources, targets_shown))
    write_lines(rows, work / "noisy")
    cost = measure("clean-corpus noisy --strict --src en --tgt de > clean", work, 1)
    kept = set(read_lines(work / "clean"))
    dropped, totals = Counter(kind for kind, row in zip(kinds, rows, strict=True) if row not in kept), Counter(kinds)
    shares = ", ".join(f"{dropped[kind] / total:.1%} of the {kind}" for kind, total in sorted(totals.items()))
    print(f"{len(rows):,} Multi30k pairs with noise: dropped {shares}; {cost.cpu:.1f} CPU seconds")


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="holds multi30k and europarl")
    data = parser.parse_args().data
    sources, targets = (
        [line for part in ("train", "test2016") for line in read_lines(data / "multi30k" / "raw" / f"{part}.{side}")]
        for side in ("en", "de")
    )
    with TemporaryDirectory() as folder:
        debates(data, Path(folder))
        deletions(sources[:3000], targets[:3000], Path(folder))
        deletions(sources, targets, Path(folder))
        noise(sources[:29_000], targets[:29_000], Path(folder))


if __name__ == "__main__":
    main()

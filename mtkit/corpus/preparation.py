"""Checking a recipe's data, and writing it as plain text under fixed names."""

import filecmp
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from mtkit.corpus.data_sources import DataSets, read_pairs
from mtkit.corpus.direction import refuse_if_reversed
from mtkit.corpus.exclusion import Withheld
from mtkit.corpus.holding_out import Pair, hold_out
from mtkit.streams import UserError, open_output, read_lines, report, warn, write_lines
from mtkit.streams.writing import replace_keeping_mode

OUTPUTS = (*(f"{name}.{side}" for name in ("train", "dev", "test") for side in ("src", "tgt")), "mono.tgt")

Sets = dict[str, list[Pair]]  # by the name dev or test


def prepare(data: DataSets, output: Path, wanted_pairs: int = 1) -> None:
    """Write `OUTPUTS`, empty where there is no such data. A file whose content stays the same keeps its time."""
    inputs = data.files()
    for path in (output / name for name in OUTPUTS):
        if path.exists() and any(path.samefile(given) for given in inputs):
            raise UserError(f"{path} is an input and would be overwritten; choose another --output")
    for name in filter(None, (*data.train, data.dev, data.test)):
        refuse_if_reversed(read_pairs(name, data.languages, data.columns), name, *data.languages)
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".data.", suffix=".partial", dir=output) as staging:
        _write_sets(data, Path(staging), wanted_pairs)
        for name in OUTPUTS:
            if not (output / name).exists() or not filecmp.cmp(Path(staging, name), output / name, shallow=False):
                replace_keeping_mode(Path(staging, name), output / name)


def _write_sets(data: DataSets, folder: Path, wanted_pairs: int) -> None:
    given = {name: _read_set(path, data) for name, path in (("test", data.test), ("dev", data.dev)) if path}
    missing = [name for name in ("test", "dev") if name not in given and data.train]
    held_out = {}
    if missing:
        held_out = dict(zip(missing, hold_out(_pairs_outside(given, data), len(missing), wanted_pairs), strict=True))
    sets = given | held_out
    for name in ("dev", "test"):
        _write_pairs(sets.get(name, []), folder / name)
    usable = _write_training_pairs(data, given, held_out, folder / "train")
    _write_monolingual_text(data, sets, folder / "mono.tgt")
    sizes = [f"{name} {len(sets[name]):,}{' (held out)' * (name in held_out)}" for name in sorted(sets)]
    report("pairs: " + ", ".join([f"train {usable:,}", *sizes]))
    if len(given) == 2 and data.dev != data.test:  # Whoever names one set twice wants the score on the dev set.
        tested = Withheld({"test": (source for source, _ in given["test"])})
        for source, _ in given["dev"]:
            tested.meets(source)
        _tell(tested.overlaps("sources"), "the dev set", removed="")


def _pairs_outside(sets: Sets, data: DataSets) -> Iterator[Pair]:
    overlap, has_any = _Overlap(sets), False
    for pair in data.training_pairs():
        if not overlap.touches(pair):
            has_any = has_any or all(map(str.strip, pair))
            yield pair
    if overlap.pairs and not has_any:
        raise _nothing_left(data)


def _nothing_left(data: DataSets) -> UserError:
    return UserError(f"{', '.join(data.train)}: every pair shares a sentence with the dev or the test set, so none is "
                     "left to train on; give sets that are not part of the training data")


def _write_training_pairs(data: DataSets, given: Sets, held_out: Sets, prefix: Path) -> int:
    """Returns how many are usable."""
    with_given, with_held_out = _Overlap(given), _Overlap(held_out)
    pairs = (pair for pair in data.training_pairs()
             if (not with_given.touches(pair) or data.keep_overlap) and not with_held_out.touches(pair))
    usable = _write_pairs(pairs, prefix)
    if data.train and not usable and (with_given.pairs or with_held_out.pairs):
        raise _nothing_left(data)
    if data.train and not usable:
        raise UserError(f"{', '.join(data.train)}: no pair has text on both sides; check the files")
    overlaps = [*with_given.sources.overlaps("sources"), *with_given.targets.overlaps("references")]
    _tell(overlaps, "the training data", "" if data.keep_overlap else _counted(with_given.pairs, "pair"))
    return usable


def _write_monolingual_text(data: DataSets, sets: Sets, path: Path) -> None:
    references, removed = _Overlap(sets).targets, 0

    def stays(line: str) -> bool:
        nonlocal removed
        is_removed = references.meets(line) and not data.keep_overlap
        removed += is_removed
        return not is_removed

    write_lines(filter(stays, chain.from_iterable(map(read_lines, data.mono))), path)
    _tell(references.overlaps("references"), "the monolingual text", _counted(removed, "line") if removed else "")


class _Overlap:
    """Counts the pairs that have a source or a reference of some sets."""

    def __init__(self, sets: Sets) -> None:
        self.sources = Withheld({name: (source for source, _ in pairs) for name, pairs in sets.items()})
        self.targets = Withheld({name: (target for _, target in pairs) for name, pairs in sets.items()})
        self.pairs = 0

    def touches(self, pair: Pair) -> bool:
        does_touch = any([self.sources.meets(pair[0]), self.targets.meets(pair[1])])
        self.pairs += does_touch
        return does_touch


def _read_set(name: str, data: DataSets) -> list[Pair]:
    pairs = list(read_pairs(name, data.languages, data.columns))
    if not any(source.strip() and target.strip() for source, target in pairs):
        raise UserError(f"{name}: no pair has text on both sides; check the files, or leave them out to hold a set out")
    return pairs


def _write_pairs(pairs: Iterable[Pair], prefix: Path) -> int:
    """Returns how many have text on both sides."""
    usable = 0
    with open_output(f"{prefix}.src") as sources, open_output(f"{prefix}.tgt") as targets:
        for source, target in pairs:
            sources.write(f"{source}\n".encode())
            targets.write(f"{target}\n".encode())
            usable += bool(source.strip() and target.strip())
    return usable


def _tell(overlaps: Sequence[str], where: str, removed: str) -> None:
    if overlaps and removed:
        report(f"removed {removed} from {where}, which held {', '.join(overlaps)}")
    elif overlaps:
        warn(f"{', '.join(overlaps)} are also in {where}; such overlap makes scores too high")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

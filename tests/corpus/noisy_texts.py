"""Parallel text spoilt in known ways, and how well a tool recovers it."""

import random

from mtkit.corpus.alignment.sentences import align_sentences
from mtkit.corpus.alignment.texts import Document, encode
from mtkit.streams import read_lines
from tests.support import SAMPLE, write


def lines_of(path, start=0, stop=None):
    return list(read_lines(path))[start:stop]


def sample_sides(start=0, stop=None):
    return lines_of(SAMPLE / "train.en", start, stop), lines_of(SAMPLE / "train.de", start, stop)


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write(path, "".join(f"{line}\n" for line in lines))


def document(sentences):
    return Document(list(sentences), list(range(len(sentences))))


def without(sources, targets, missing_sources=(), missing_targets=()):
    """The two sides with some lines deleted, and the groups that remain."""
    kept = [
        [line for line in range(len(sources)) if line not in missing] for missing in (missing_sources, missing_targets)
    ]
    target_position = {line: position for position, line in enumerate(kept[1])}
    groups = {
        ((position,), (target_position[line],)) for position, line in enumerate(kept[0]) if line in target_position
    }
    return [sources[line] for line in kept[0]], [targets[line] for line in kept[1]], groups


def random_lines(count, share, seed=1):
    return set(random.Random(seed).sample(range(count), round(count * share)))


def aligned_groups(sources, targets):
    """Those with two sides."""
    (alignment,) = align_sentences(encode([document(sources)], [document(targets)]), [(0, 0)])
    path = alignment.path.tolist()
    groups = (
        tuple(tuple(range(*bounds)) for bounds in zip(*step, strict=True)) for step in zip(path, path[1:], strict=False)
    )
    return set(filter(all, groups))


def parse_groups(lines):
    groups = (tuple(tuple(map(int, filter(None, side.split(",")))) for side in line.split("\t")[:2]) for line in lines)
    return set(filter(all, groups))


def f1(found, expected):
    return 2 * len(found & expected) / (len(found) + len(expected))


def with_bad_pairs(sources, targets, seed=1):
    """A twelfth of the pairs take the next line's target, and a twelfth have their source for one. Also says which."""
    pairs = list(zip(sources, targets, strict=True))
    bad = random.Random(seed).sample(range(len(pairs) - 1), len(pairs) // 6)
    for count, line in enumerate(bad):
        pairs[line] = (sources[line], targets[line + 1] if count % 2 else sources[line])
    return pairs, set(bad)

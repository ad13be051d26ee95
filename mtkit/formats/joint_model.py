"""A neural joint model as text: a line for each vector, with its table, its name and its half-precision floats.

The floats are little-endian and in Base64. docs/phrase-decoding.md says what the tables mean.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mtkit.streams import UserError, split_tokens
from mtkit.streams.reading import Block

HEADER = "mtkit-joint-model 1"
REACH, HISTORY = 3, 3  # source words on each side, and earlier target words
WINDOW = 2 * REACH + 1
STORED = np.dtype("<f2")

_EXTRA_NAMES = ("no word", "unknown word")  # No token has a space.
NO_WORD, UNKNOWN_WORD = -2, -1
_CURE = "make it again with train-joint-model"


class JointNetwork(NamedTuple):
    """Each side has a vector for each of its words, and then those of NO_WORD and UNKNOWN_WORD."""

    source_words: list[str]
    target_words: list[str]
    source: np.ndarray  # (words + 2, width)
    target: np.ndarray  # (words + 2, width + hidden + 1): as an earlier word, as the word to score, and its bias
    layer: np.ndarray  # (inputs, hidden), for the window, the history from its last word back, a link, and the bias


def format_joint_model(network: JointNetwork) -> Iterator[str]:
    yield HEADER
    for table, names, vectors in (
        ("layer", map(str, range(len(network.layer))), network.layer),
        ("source", [*network.source_words, *_EXTRA_NAMES], network.source),
        ("target", [*network.target_words, *_EXTRA_NAMES], network.target),
    ):
        for name, vector in zip(names, vectors.astype(STORED), strict=True):
            yield f"{table}\t{name}\t{b64encode(vector.tobytes()).decode()}"


def parse_joint_model(blocks: Iterable[Block], name: str) -> JointNetwork:
    lines = ((number, line) for block in blocks
             for number, line in enumerate(block.data.decode().split("\n"), block.first_line) if line)
    if next(lines, (1, ""))[1] != HEADER:
        raise UserError(f"{name} does not start with '{HEADER}'; give what train-joint-model writes, or upgrade mtkit")
    tables: dict[str, dict[str, bytes]] = {"source": {}, "target": {}, "layer": {}}
    for number, line in lines:
        try:
            table, key, encoded = line.split("\t")
            tables[table][key] = b64decode(encoded, validate=True)
        except (ValueError, KeyError):
            raise UserError(f"{name}, line {number}: expected a table, a name and a vector; {_CURE}") from None
    try:
        return _network(**tables)
    except ValueError:
        raise UserError(f"{name} is cut short or damaged; {_CURE}") from None


def _network(source: dict[str, bytes], target: dict[str, bytes], layer: dict[str, bytes]) -> JointNetwork:
    """The kernels trust the sizes, so any that do not fit together raise ValueError."""
    words = [list(side)[:NO_WORD] for side in (source, target)]
    network = JointNetwork(words[0], words[1], _matrix(source), _matrix(target), _matrix(layer))
    width, (inputs, hidden) = network.source.shape[1], network.layer.shape
    has_names = all(split_tokens(" ".join(own)) == own and tuple(side)[NO_WORD:] == _EXTRA_NAMES
                    for own, side in zip(words, (source, target), strict=True))
    if not has_names or inputs != (WINDOW + HISTORY) * width + 2 or network.target.shape[1] != width + hidden + 1:
        raise ValueError
    return network


def _matrix(rows: dict[str, bytes]) -> np.ndarray:
    matrix = np.stack([np.frombuffer(row, STORED) for row in rows.values()])
    if not np.isfinite(matrix).all():
        raise ValueError
    return matrix

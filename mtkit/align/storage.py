"""A word aligner as one safetensors file."""

import json
import os
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mtkit.align.levels import Level, Rows
from mtkit.align.positions import Arrays
from mtkit.align.translation import TranslationModel
from mtkit.align.words import Words
from mtkit.streams import UserError
from mtkit.streams.reading import open_input

FORMAT_VERSION = 1
HEADER = "mtkit-aligner"  # the tensor that holds JSON with the version, the method, the levels and a checksum
SIDES = ("source", "target")
DIRECTIONS = ("forward", "reverse")


class Stored(NamedTuple):
    method: str
    words: tuple[Words, Words]
    translation: TranslationModel
    parameters: list[Arrays]  # of each direction's position model
    lexicon: Rows  # by word: p(target | source) and p(source | target)


def serialise(stored: Stored) -> bytes:
    from safetensors.numpy import save

    model = stored.translation
    tensors = {"copying": model.copying} | _prefixed("lexicon", stored.lexicon._asdict())
    for side, words, null, rarity in zip(SIDES, stored.words, model.null, model.rarity, strict=True):
        # The keys are stored because case folding changes with the Unicode version.
        keys = {f"keys{number}": _pack(row) for number, row in enumerate(words.keys)}
        tensors |= _prefixed(side, {"words": _pack(words.words), "null": null, "rarity": rarity} | keys)
    for number, level in enumerate(model.levels):
        backoffs = {"source_backoff": level.source_backoff, "target_backoff": level.target_backoff}
        tensors |= _prefixed(f"level{number}", level.rows._asdict() | backoffs)
    for direction, parameters in zip(DIRECTIONS, stored.parameters, strict=True):
        tensors |= _prefixed(direction, parameters)
    header = {"format_version": FORMAT_VERSION, "method": stored.method, "levels": stored.words[0].levels}
    return save(tensors | {HEADER: _pack([json.dumps(header | {"crc32": _checksum(tensors)})])})


def load_aligner(path: str | os.PathLike[str]) -> Stored:
    from safetensors.numpy import load

    damaged = UserError(f"{path} is not a word aligner, or is damaged; make one with align --save")
    with open_input(path) as file:
        try:
            tensors = load(file.read())
            header = json.loads(tensors.pop(HEADER).tobytes())
        except MemoryError:
            raise
        except Exception:  # Safetensors, JSON and each compression library have error types of their own.
            raise damaged from None
    if (version := header.get("format_version", 0)) > FORMAT_VERSION:
        raise UserError(f"{path} has format version {version}, newer than this mtkit's {FORMAT_VERSION}; upgrade mtkit")
    if header.get("crc32") != _checksum(tensors):  # The kernels trust every index in the arrays.
        raise damaged
    return _assemble(header, tensors)


def _assemble(header: dict[str, Any], tensors: Arrays) -> Stored:
    sides, numbers = [_under(side, tensors) for side in SIDES], range(len(header["levels"]))
    source, target = (
        Words(_unpack(side["words"]), header["levels"], [_unpack(side[f"keys{number}"]) for number in numbers])
        for side in sides
    )
    levels = []
    for number in numbers:
        level = _under(f"level{number}", tensors)
        backoffs = level.pop("source_backoff"), level.pop("target_backoff")
        levels.append(Level(Rows(**level), *backoffs))
    null, rarity = ((sides[0][name], sides[1][name]) for name in ("null", "rarity"))
    return Stored(
        header["method"],
        (source, target),
        TranslationModel(levels, null, rarity, tensors["copying"]),
        [_under(direction, tensors) for direction in DIRECTIONS],
        Rows(**_under("lexicon", tensors)),
    )


def _checksum(tensors: Arrays) -> int:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].data, zlib.crc32(name.encode(), checksum))
    return checksum


def _pack(lines: Sequence[str]) -> np.ndarray:
    return np.frombuffer("\n".join([*lines, ""]).encode(), np.uint8)


def _unpack(text: np.ndarray) -> list[str]:
    return text.tobytes().decode().split("\n")[:-1]


def _prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": np.ascontiguousarray(array) for name, array in arrays.items()}


def _under(prefix: str, tensors: Arrays) -> Arrays:
    return {name.partition(".")[2]: array for name, array in tensors.items() if name.startswith(f"{prefix}.")}

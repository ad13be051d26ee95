"""A word aligner as one safetensors file."""

import json
import os
from typing import Any, NamedTuple

import numpy as np

from mtkit.align.levels import Level, Rows
from mtkit.align.positions import Arrays
from mtkit.align.translation import TranslationModel
from mtkit.align.words import Words
from mtkit.streams import UserError, open_output
from mtkit.streams.reading import open_input

FORMAT_VERSION = 1
HEADER = "mtkit-aligner"  # the tensor that holds JSON with the version, the method and the levels
SIDES = ("source", "target")
DIRECTIONS = ("forward", "reverse")


class Stored(NamedTuple):
    method: str
    words: tuple[Words, Words]
    translation: TranslationModel
    parameters: list[Arrays]  # of each direction's position model
    lexicon: Rows  # by word: p(target | source) and p(source | target)


def save_aligner(stored: Stored, path: str | os.PathLike[str]) -> None:
    from safetensors.numpy import save

    model = stored.translation
    header = {"format_version": FORMAT_VERSION, "method": stored.method, "levels": stored.words[0].levels}
    tensors = {HEADER: _as_bytes(json.dumps(header)), "copying": model.copying}
    tensors |= _prefixed("lexicon", stored.lexicon._asdict())
    for side, words, null, rarity in zip(SIDES, stored.words, model.null, model.rarity, strict=True):
        text = "".join(f"{word}\n" for word in words.words)
        tensors |= _prefixed(side, {"words": _as_bytes(text), "null": null, "rarity": rarity})
    for number, level in enumerate(model.levels):
        backoffs = {"source_backoff": level.source_backoff, "target_backoff": level.target_backoff}
        tensors |= _prefixed(f"level{number}", level.rows._asdict() | backoffs)
    for direction, parameters in zip(DIRECTIONS, stored.parameters, strict=True):
        tensors |= _prefixed(direction, parameters)
    with open_output(path) as file:
        file.write(save(tensors))


def load_aligner(path: str | os.PathLike[str]) -> Stored:
    from safetensors import SafetensorError
    from safetensors.numpy import load

    with open_input(path) as file:
        try:
            tensors = load(file.read())
            header = json.loads(tensors[HEADER].tobytes())
            if header["format_version"] > FORMAT_VERSION:
                raise UserError(
                    f"{path} has format version {header['format_version']}, newer than this mtkit's {FORMAT_VERSION}; "
                    "upgrade mtkit"
                )
            return _assemble(header, tensors)
        except (SafetensorError, EOFError, KeyError, TypeError, ValueError):
            raise UserError(f"{path} is not a word aligner, or is damaged; make one with align --save") from None


def _assemble(header: dict[str, Any], tensors: Arrays) -> Stored:
    sides = [_under(side, tensors) for side in SIDES]
    source, target = (Words(side["words"].tobytes().decode().split("\n")[:-1], header["levels"]) for side in sides)
    levels = []
    for number in range(len(header["levels"])):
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


def _as_bytes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def _prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": np.ascontiguousarray(array) for name, array in arrays.items()}


def _under(prefix: str, tensors: Arrays) -> Arrays:
    return {name.partition(".")[2]: array for name, array in tensors.items() if name.startswith(f"{prefix}.")}

"""The files of a model in Hugging Face layout: which ones count, what they say, and copying them. No torch here."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from mtkit.formats.manifest import read_manifest, write_manifest
from mtkit.storage.checksums import checksum
from mtkit.storage.contents import Contents, verify
from mtkit.storage.ownership import Layout
from mtkit.streams import UserError

CONFIG = "config.json"
MANIFEST = "pretrained.toml"  # in mtkit's own copies
TARGET_PIECES = "target-pieces.json"  # in those whose output is trimmed
FORMAT_VERSION = 1
CURE = "download or import the model again"
LAYOUT = Layout("pretrained model", lambda _folder: [])

_WEIGHTS = (("model*.safetensors", "model.safetensors.index.json"),
            ("pytorch_model*.bin", "pytorch_model.bin.index.json"))  # in order of preference
_SETTINGS = ("*config.json", "tokenizer.json", "*vocab.json", "special_tokens_map.json", "added_tokens.json", "*.spm",
             "*.model", "merges.txt", "vocab.txt", "chat_template.*", "modules.json", TARGET_PIECES)
_CREDITS = ("README.md", "LICEN[CS]E*", "NOTICE*")


class Pair(NamedTuple):
    source: str | None = None
    target: str | None = None


def needed_among(names: Iterable[str]) -> list[str]:
    """Settings, the tokeniser, the licence and one set of weights; never code."""
    names = sorted(name for name in names if "/" not in name)
    weights = next((patterns for patterns in _WEIGHTS if _matching(names, patterns[:1])), ())
    return _matching(names, (*_SETTINGS, *_CREDITS, *weights))


def model_files(folder: Path) -> list[str]:
    return needed_among(path.name for path in folder.iterdir() if path.is_file())


def is_complete(folder: Path) -> bool:
    """Another program may have fetched only a model's settings, or only its weights."""
    names = model_files(folder)
    has_tokenizer = _matching(names, ("tokenizer.json", "*.spm", "*.model", "merges.txt", "vocab.txt"))
    return CONFIG in names and bool(has_tokenizer) and not _missing_weights(folder, names)


def check_folder(folder: Path) -> None:
    verify(folder, None, CURE)
    if missing := _missing_weights(folder, model_files(folder)):
        raise UserError(f"{folder} has no {missing}; {CURE}")


def fingerprint(folder: Path) -> str:
    """Of the content, so that a copy or a moved folder finds what was made from the original."""
    names = model_files(folder)
    lines = (f"{name} {checksum(folder / name)}\n" for name in names if name not in _matching(names, _CREDITS))
    return hashlib.sha256("".join(lines).encode()).hexdigest()[:32]


def read_json(path: Path) -> dict[str, Any]:
    """A file that is absent has no settings."""
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise UserError(f"{path} is damaged or cut short; {CURE}") from None


def stored_pair(folder: Path) -> Pair:
    """The languages that the model was imported or fine-tuned for."""
    content = _manifest(folder)
    return Pair(content.get("source_language"), content.get("target_language"))


def stored_context(folder: Path) -> int:
    """How many earlier source sentences the model was fine-tuned to read."""
    context = _manifest(folder).get("context", 0)
    if not isinstance(context, int) or context < 0:
        raise UserError(f"{folder / MANIFEST}: context must be a whole number from 0 up; mend the file")
    return context


def copy_files(original: Path, copy: Path) -> None:
    """Into a folder that exists. The cache's files are links, and a copy holds what they point to."""
    for name in model_files(original):
        shutil.copyfile(original / name, copy / name)


def seal_folder(folder: Path, pair: Pair, context: int = 0) -> None:
    """Make a folder of a model's files one of mtkit's own, with its languages and its checksums."""
    content = {"source_language": pair.source, "target_language": pair.target, "context": context}
    write_manifest(folder / MANIFEST, FORMAT_VERSION, {key: value for key, value in content.items() if value})
    contents = Contents(LAYOUT.kind)
    contents.seal(folder, model_files(folder))
    contents.leave_unsealed([MANIFEST])
    contents.write(folder)


def _manifest(folder: Path) -> dict[str, Any]:
    return read_manifest(folder / MANIFEST, FORMAT_VERSION) if (folder / MANIFEST).exists() else {}


def _missing_weights(folder: Path, names: list[str]) -> str | None:
    for pattern, index in _WEIGHTS:
        if _matching(names, [pattern]):
            shards = set(read_json(folder / index).get("weight_map", {}).values()) or {pattern.replace("*", "")}
            return min(shards.difference(names), default=None)
    return "model.safetensors"


def _matching(names: Iterable[str], patterns: Iterable[str]) -> list[str]:
    patterns = list(patterns)
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]

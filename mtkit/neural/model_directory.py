"""A stored neural model. Only the functions that handle tensors load torch.

    network.toml          format version, `NetworkSettings`, and `SourceFormat` unless that is plain
    vocabulary.json
    weights.safetensors   float32; or a matrix in int8, with the scale of each row under its name and SCALES
    codes                 how to segment words, if the model does that itself
    target.codes          the same for the target side, if it differs
    mtkit-files.json      the list of these files, with their checksums
"""

import dataclasses
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mtkit import plugins
from mtkit.formats.manifest import read_manifest, write_manifest
from mtkit.neural.network_settings import NetworkSettings
from mtkit.neural.source_format import SourceFormat
from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.storage.contents import Contents, read_contents, rewriting, verify
from mtkit.storage.ownership import Layout
from mtkit.streams import UserError, open_output

if TYPE_CHECKING:
    import numpy as np
    import torch

    from mtkit.neural.network import Network

FORMAT_VERSION = 1
MANIFEST = "network.toml"
VOCABULARY = "vocabulary.json"
WEIGHTS = "weights.safetensors"
SCALES = ":scales"
CODES = "codes"
TARGET_CODES = "target.codes"
LOG = "log.jsonl"
SHORTLIST = "shortlist.safetensors"
NETWORK_FILES = (MANIFEST, VOCABULARY, WEIGHTS, CODES, TARGET_CODES)
CURE = "copy or train the model again"
MISMATCH = f"does not belong with {MANIFEST}; copy the whole model again"


def _recognise(folder: Path) -> list[str]:
    manifest = read_manifest(folder / MANIFEST, FORMAT_VERSION)
    names = [*NETWORK_FILES, LOG, SHORTLIST] if "network" in manifest else []
    return [name for name in names if (folder / name).is_file()]


LAYOUT = Layout("neural model", _recognise)


class ModelDescription(NamedTuple):
    """Everything about a model but its weights."""

    settings: NetworkSettings
    vocabulary: NeuralVocabulary
    source_codes: Path | None = None
    target_codes: Path | None = None
    source_format: SourceFormat = SourceFormat()

    @property
    def is_imported(self) -> bool:
        """From Marian, since no other model has codes for each side."""
        return self.source_codes != self.target_codes


def read_description(folder: Path) -> ModelDescription:
    if not (folder / MANIFEST).is_file():
        raise UserError(f"{folder} has no {MANIFEST}; name a model made by train-nmt or import-model")
    manifest = read_manifest(folder / MANIFEST, FORMAT_VERSION)
    verify(folder, NETWORK_FILES, CURE)
    try:
        settings = NetworkSettings(**manifest["network"])
        source_format = SourceFormat(**manifest.get("source", {}))
        codes = {side: folder / Path(name).name for side, name in manifest.get("codes", {}).items()}
    except (KeyError, TypeError) as error:
        raise UserError(f"{folder / MANIFEST} is not usable ({error}); restore it, or upgrade mtkit") from None
    vocabulary = NeuralVocabulary.load(folder / VOCABULARY)
    if len(vocabulary) != settings.vocabulary_size:
        raise UserError(f"{folder / VOCABULARY} {MISMATCH}")
    return ModelDescription(settings, vocabulary, codes.get("source"), codes.get("target"), source_format)


def write_model(folder: Path, description: ModelDescription, weights: Mapping[str, "torch.Tensor"]) -> None:
    """Fill an existing folder. network.toml comes last, so a folder that has one holds a whole model."""
    manifest: dict[str, object] = {"network": dataclasses.asdict(description.settings)}
    if not description.source_format.is_plain:
        manifest["source"] = dataclasses.asdict(description.source_format)
    codes: dict[str, bytes] = {}
    if description.source_codes and description.target_codes:
        target_name = CODES if description.target_codes == description.source_codes else TARGET_CODES
        manifest["codes"] = {"source": CODES, "target": target_name}
        codes = {CODES: description.source_codes.read_bytes(), target_name: description.target_codes.read_bytes()}
    contents = Contents(LAYOUT.kind)
    with suppress(UserError):  # A damaged list is written anew.
        contents = read_contents(folder) or contents
    contents.leave_unsealed([LOG] if (folder / LOG).exists() else [])
    with rewriting(folder, contents, [*codes, VOCABULARY, WEIGHTS, MANIFEST]):
        for name, data in codes.items():
            with open_output(folder / name) as file:
                file.write(data)
        description.vocabulary.save(folder / VOCABULARY)
        write_tensors(folder / WEIGHTS, weights)
        write_manifest(folder / MANIFEST, FORMAT_VERSION, manifest)


def seal_model(folder: Path, contents: Contents) -> None:
    contents.seal(folder, _recognise(folder))
    contents.leave_unsealed(contents.files.keys() & {LOG})


def build_network(settings: NetworkSettings, dropout: float = 0.0) -> "Network":
    """A network with random weights."""
    return plugins.load("architectures", settings.architecture)(settings, dropout)


def load_network(folder: Path, settings: NetworkSettings, device: "torch.device | str" = "cpu") -> "Network":
    """The stored network, ready to decode."""
    from mtkit.neural.devices import moved
    from mtkit.neural.fast.twins import add_fast_twins

    network = build_network(settings)
    try:
        network.load_state_dict(read_tensors(folder / WEIGHTS))
    except RuntimeError:
        raise UserError(f"{folder / WEIGHTS} {MISMATCH}") from None
    return add_fast_twins(moved(network, device).eval().requires_grad_(False))


def write_tensors(path: Path, tensors: Mapping[str, "torch.Tensor"]) -> None:
    from safetensors.torch import save

    with open_output(path, synced=True) as file:
        # Copies, because safetensors refuses views of one buffer, which is how cuDNN keeps a recurrent layer.
        file.write(save({name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}))


def read_tensors(path: Path) -> dict[str, "torch.Tensor"]:
    from safetensors.torch import load

    return _read(path, load)


def read_arrays(path: Path) -> dict[str, "np.ndarray"]:
    from safetensors.numpy import load

    return _read(path, load)


def _read(path: Path, load: Callable[[bytes], dict[str, Any]]) -> dict[str, Any]:
    from safetensors import SafetensorError

    try:
        stored = load(path.read_bytes())
    except SafetensorError:
        raise UserError(f"{path} is damaged or cut short; {CURE}") from None
    return {name: values * stored[name + SCALES][:, None] if name + SCALES in stored else values
            for name, values in stored.items() if not name.endswith(SCALES)}

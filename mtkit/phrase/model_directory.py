"""The statistical model directory: moses.ini, gzipped text files, and arrays that are a cache of those."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from mtkit.formats.manifest import read_manifest, write_manifest
from mtkit.formats.moses_ini import format_moses_ini, read_moses_ini
from mtkit.phrase.config import Feature, Kind, ModelConfig
from mtkit.phrase.factoring import Factoring
from mtkit.phrase.model import ARRAYS_VERSION, ModelArrays, ReadFile
from mtkit.streams import UserError, atomic_directory, open_output, read_blocks, report, write_lines
from mtkit.streams.reading import Block

FORMAT_VERSION = 1
INI, MANIFEST, ARRAYS, STAMP = "moses.ini", "model.toml", "arrays", "built-from.json"
OPENING_MEMORY = 2 << 30  # For arrays that have to be built while a model is opened.
STORED_NAMES = {Kind.TABLE: "phrase-table{}.gz", Kind.REORDERING: "reordering-table{}.gz",
                Kind.LANGUAGE_MODEL: "lm{}.arpa.gz"}

Model = TypeVar("Model", bound=ModelArrays)
RowFilter = Callable[[bytes], bytes]  # Empties the lines of a table that are not wanted.


def read_config(path: Path) -> ModelConfig:
    """`path` is a moses.ini or a directory that has one."""
    ini = path / INI if path.is_dir() else path
    if (ini.parent / MANIFEST).exists():
        read_manifest(ini.parent / MANIFEST, FORMAT_VERSION)
    return ModelConfig(read_moses_ini(ini), ini)


def open_model(config: ModelConfig, kind: type[Model]) -> Model:
    folder = config.path.parent
    if _has_current_arrays(config):
        return kind.map(config, folder / ARRAYS)
    is_ours = config.path.name == INI and (folder / MANIFEST).exists() and os.access(folder, os.W_OK)
    if is_ours:
        report(f"rebuilding {folder / ARRAYS} from the model's text files")
    # Mapped files outlive their names, so the model stays usable whatever becomes of the folder.
    with tempfile.TemporaryDirectory(prefix=".arrays-", dir=folder if is_ours else None) as scratch:
        arrays = Path(scratch, ARRAYS)
        arrays.mkdir()
        kind.build(config, lambda feature, key: read_blocks(config.file_of(feature, key)), arrays, OPENING_MEMORY, 1)
        model = kind.map(config, arrays)
        if is_ours:
            _write_stamp(config, arrays)
            _install_arrays(config, arrays)
    return model


def compile_model(
    config: ModelConfig, kind: type[ModelArrays], output: Path, row_filter: RowFilter | None, max_memory: int,
    threads: int,
) -> None:
    """Each input is read once, so it may be a pipe."""
    with atomic_directory(output, MANIFEST) as folder:
        stored = _as_stored(config, folder)
        if row_filter is None and _has_current_arrays(config):
            shutil.copytree(config.path.parent / ARRAYS, folder / ARRAYS, copy_function=shutil.copyfile)
            for original, copy in zip(_files(config), _files(stored), strict=True):
                shutil.copyfile(config.file_of(*original), stored.file_of(*copy))
        else:
            (folder / ARRAYS).mkdir()
            kind.build(config, _copying_reader(config, stored, row_filter), folder / ARRAYS, max_memory, threads)
        _write_stamp(stored, folder / ARRAYS)
        write_lines(format_moses_ini(stored.ini), folder / INI)
        write_manifest(folder / MANIFEST, FORMAT_VERSION, {})


def _files(config: ModelConfig) -> list[tuple[Feature, str]]:
    return [
        (feature, key)
        for feature in config.features
        for key in ("path", "classes")
        if feature.kind in STORED_NAMES and key in feature.line.settings
    ]


def _as_stored(config: ModelConfig, folder: Path) -> ModelConfig:
    lines = {feature.name: feature.line for feature in config.features}
    for feature, key in _files(config):
        number = config.all_of(feature.kind).index(feature) or ""
        name = STORED_NAMES[feature.kind].format(number) if key == "path" else f"lm{number}.classes.gz"
        lines[feature.name] = replace(feature.line, settings=lines[feature.name].settings | {key: name})
    return ModelConfig(replace(config.ini, features=list(lines.values()), weights=config.weights), folder / INI)


def _copying_reader(config: ModelConfig, stored: ModelConfig, row_filter: RowFilter | None) -> ReadFile:
    def read(feature: Feature, key: str) -> Iterator[Block]:
        is_filtered = row_filter is not None and feature.kind != Kind.LANGUAGE_MODEL
        with open_output(stored.file_of(stored.features[config.features.index(feature)], key)) as copy:
            for line, data in read_blocks(config.file_of(feature, key)):
                if row_filter and is_filtered:
                    # The reader gets the emptied lines too, so that its messages count lines as the user does.
                    data = row_filter(data)
                    copy.write(b"".join(row + b"\n" for row in data.split(b"\n") if row))
                else:
                    copy.write(data)
                yield Block(line, data)

    return read


def _stamp(config: ModelConfig) -> list[object]:
    """Changes when the arrays should. Times would not survive a copy; a gzip file ends in a checksum of it all."""
    stamp: list[object] = [ARRAYS_VERSION, config.is_grammar]
    if (factoring := Factoring.of(config)).target_factors > 1:
        stamp.append(list(factoring.lm_places))
    for feature, key in _files(config):
        with open(config.file_of(feature, key), "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 4096, 0))
            stamp.append([feature.kind.value, key, feature.size, size, hashlib.sha256(file.read()).hexdigest()])
    return stamp


def _write_stamp(config: ModelConfig, arrays: Path) -> None:
    if all(config.file_of(*file).suffix == ".gz" for file in _files(config)):
        write_lines([json.dumps(_stamp(config))], arrays / STAMP)


def _has_current_arrays(config: ModelConfig) -> bool:
    stamp = config.path.parent / ARRAYS / STAMP
    are_stored_files = all(config.file_of(*file).is_file() for file in _files(config))
    return are_stored_files and stamp.is_file() and stamp.read_text().strip() == json.dumps(_stamp(config))


def _install_arrays(config: ModelConfig, arrays: Path) -> None:
    """Many jobs may have rebuilt at once. The first installs its arrays, and nobody replaces current ones."""
    target = config.path.parent / ARRAYS
    try:
        if (arrays / STAMP).exists() and not _has_current_arrays(config):
            if target.exists():
                target.rename(arrays.with_name("old"))
            arrays.rename(target)
    except OSError as error:
        if not target.exists() and not isinstance(error, FileNotFoundError):
            raise UserError(f"cannot replace {target} ({error.strerror}); run compile-model on the model") from None

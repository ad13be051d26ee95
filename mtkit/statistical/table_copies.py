"""Bringing a model's tables into its directory: as they are, or as text that is compressed while it is read."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mtkit.formats.packed_table import table_text
from mtkit.formats.table_kinds import is_packed
from mtkit.statistical.config import FILE_SETTINGS, Feature, Kind, ModelConfig
from mtkit.statistical.stored_files import INI
from mtkit.storage.sharing import share_file
from mtkit.streams import open_output, read_blocks
from mtkit.streams.reading import Block, open_input

STORED_NAMES = {Kind.TABLE: "phrase-table{}.gz", Kind.REORDERING: "reordering-table{}.gz",
                Kind.LANGUAGE_MODEL: "lm{}.arpa.gz", Kind.OPERATIONS: "operations{}.arpa.gz",
                Kind.JOINT: "joint-model{}.gz"}


class Storing(NamedTuple):
    row_filter: Callable[[bytes], bytes] | None = None  # It empties the lines of a table that are not wanted.
    as_text: bool = False  # whether packed tables become text, as filtered ones always do
    shares_files: bool = False  # whether a file that needs no change gets a hard link


def named_files(config: ModelConfig) -> list[tuple[Feature, str]]:
    """Each feature with the settings that name its files."""
    return [
        (feature, key)
        for feature in config.features
        for key in FILE_SETTINGS
        if feature.kind in STORED_NAMES and key in feature.line.settings
    ]


class TableCopier:
    """Copies at once what needs no parsing, and the other files when `read` is asked for them."""

    def __init__(self, config: ModelConfig, folder: Path, storing: Storing, copies_bytes: bool) -> None:
        """`copies_bytes` says that the files are those of a stored model, and will not be read."""
        self._storing, self._waiting = storing, dict[tuple[str, str], Path]()
        names, unpacked = {}, {}
        for feature, key in named_files(config):
            original, number = config.file_of(feature, key), config.all_of(feature.kind).index(feature) or ""
            name = STORED_NAMES[feature.kind].format(number).replace("arpa", "arpa" if key == "path" else key)
            is_table = feature.kind in (Kind.TABLE, Kind.REORDERING)
            is_filtered = is_table and storing.row_filter is not None
            if is_table and is_packed(original) and (storing.as_text or is_filtered):
                for _ in self._copying(table_text(original), folder / name, is_table):
                    pass
                unpacked[feature.name, key] = str((folder / name).absolute())
            elif is_table and is_packed(original):
                name = name.replace(".gz", ".packed.gz")
                self._copy_whole(original, folder / name)
            elif copies_bytes or (storing.shares_files and _is_gzip(original) and not is_filtered):
                self._copy_whole(original, folder / name)
            else:
                self._waiting[feature.name, key] = folder / name
            names[feature.name, key] = name
        self.stored = _with_files(config, names, folder / INI)
        self.to_build_from = _with_files(config, unpacked, config.path)

    def read(self, feature: Feature, key: str) -> Iterator[Block]:
        blocks = read_blocks(self.to_build_from.file_of(feature, key))
        copy = self._waiting.get((feature.name, key))
        return self._copying(blocks, copy, feature.kind in (Kind.TABLE, Kind.REORDERING)) if copy else blocks

    def _copying(self, blocks: Iterator[Block], path: Path, is_table: bool) -> Iterator[Block]:
        with open_output(path) as copy:
            for line, data in blocks:
                if self._storing.row_filter and is_table:
                    # The reader gets the emptied lines too, so that its messages count lines as the user does.
                    data = self._storing.row_filter(data)
                    copy.write(b"".join(row + b"\n" for row in data.split(b"\n") if row))
                else:
                    copy.write(data)
                yield Block(line, data)

    def _copy_whole(self, original: Path, copy: Path) -> None:
        if _is_gzip(original):
            (share_file if self._storing.shares_files else shutil.copyfile)(original, copy)
        else:
            with open_input(original) as file, open_output(copy) as compressed:
                shutil.copyfileobj(file, compressed)


def _is_gzip(path: Path) -> bool:
    return path.suffix == ".gz" and path.is_file()


def _with_files(config: ModelConfig, names: dict[tuple[str, str], str], ini: Path) -> ModelConfig:
    """`names` are by feature and setting."""
    lines = {feature.name: feature.line for feature in config.features}
    for (feature, key), name in names.items():
        lines[feature] = replace(lines[feature], settings=lines[feature].settings | {key: name})
    return ModelConfig(replace(config.ini, features=list(lines.values()), weights=config.weights), ini)

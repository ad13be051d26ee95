"""The files of a statistical model directory, and whether they are whole. No kernels are loaded here."""

import re
from pathlib import Path

from mtkit.formats.manifest import read_manifest
from mtkit.formats.table_kinds import is_packed
from mtkit.storage.contents import Contents, files_under, whole_contents
from mtkit.storage.ownership import Layout
from mtkit.streams import UserError, read_blocks

FORMAT_VERSION = 1
INI, MANIFEST, ARRAYS, STAMP = "moses.ini", "model.toml", "arrays", "built-from.json"
CURE = "copy the model again, or make it again with compile-model"

_TABLE = re.compile(
    r"= *((?:(?:phrase|reordering)-table\d*(?:\.packed)?|(?:lm|operations)\d*\.(?:arpa|classes|source-classes)"
    r"|lm\d*\.compounds|joint-model)\.gz)(?!\S)"
)
_ARRAY = re.compile(
    r"(?:(?:table|lm|operations)\d+|ngrams|joint|reordering|words|symbols|rules|trie)\.[\w.]+\.npy|built-from\.json"
)


def _recognise(folder: Path) -> list[str]:
    if read_manifest(folder / MANIFEST, FORMAT_VERSION).keys() != {"format_version"}:
        return []
    tables = stored_tables(folder)
    arrays = [name for name in array_files(folder) if _ARRAY.fullmatch(name.partition("/")[2])]
    return [MANIFEST, INI, *tables, *arrays] if tables else []


LAYOUT = Layout("statistical model", _recognise)


def array_files(folder: Path) -> list[str]:
    return [f"{ARRAYS}/{name}" for name in files_under(folder / ARRAYS)]


def listed_arrays(contents: Contents | None) -> list[str]:
    return [name for name in (contents.files if contents else ()) if name.startswith(f"{ARRAYS}/")]


def seal_model(folder: Path, contents: Contents) -> None:
    """Only the code that built an array can vouch for it, so here the arrays are just listed as ours."""
    contents.seal(folder, [MANIFEST, *stored_tables(folder)])
    contents.leave_unsealed([INI, *array_files(folder)])


def check_tables(folder: Path) -> None:
    """A stored table may have been swapped for another. Gzip's own checksum tells that from damage."""
    contents = whole_contents(folder)
    for name in stored_tables(folder):
        path, is_sealed = folder / name, bool(contents and contents.files.get(name))
        if contents and is_sealed and not contents.fault_of(folder, name):
            continue
        if not path.is_file():
            raise UserError(f"{path} is missing; {CURE}")
        if is_packed(path):  # Its reader checks each record.
            continue
        has_rows = sum(not block.data.isspace() for block in read_blocks(path))
        if not path.stat().st_size or (is_sealed and not has_rows):
            raise UserError(f"{path} is empty; {CURE}")


def stored_tables(folder: Path) -> list[str]:
    """Those that compile-model wrote, and that moses.ini still names."""
    return _TABLE.findall((folder / INI).read_text(errors="replace"))

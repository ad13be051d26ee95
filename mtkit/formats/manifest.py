"""The TOML file that gives a stored model or system its format version and settings."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mtkit.streams import UserError, read_lines, write_lines


def write_manifest(path: Path, version: int, content: Mapping[str, Any]) -> None:
    import tomli_w

    write_lines([tomli_w.dumps({"format_version": version, **content}).rstrip("\n")], path)


def read_manifest(path: Path, newest_version: int) -> dict[str, Any]:
    """The file's content, `format_version` included, if this release can read that version."""
    try:
        content = tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}; mend the file, or restore it from a copy") from None
    version = content.get("format_version")
    if not isinstance(version, int):
        raise UserError(f"{path} has no format_version; restore it from a copy")
    if version > newest_version:
        raise UserError(f"{path} has format version {version}, newer than this mtkit's {newest_version}; upgrade mtkit")
    return content

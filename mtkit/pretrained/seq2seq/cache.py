"""What is made once from a model and kept in the user's cache, so that later runs need no torch."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mtkit.storage.cache import cache_root
from mtkit.storage.contents import Contents, files_under, read_contents
from mtkit.storage.locks import file_lock
from mtkit.streams import UserError
from mtkit.streams.writing import blaming

VERSION = 2  # of what is kept; a change to it leaves earlier copies unused


def cached(fingerprint: str, name: str, make: Callable[[Path], None]) -> Path:
    """The folder that `make` fills. One that is damaged is made again, and of several processes only one makes it."""
    folder = cache_root() / "pretrained" / f"{fingerprint}-{VERSION}" / name
    if _is_sound(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with file_lock(folder.with_suffix(".lock")), blaming(folder, folder):
        if not _is_sound(folder):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            contents = Contents("cache")
            contents.seal(folder, files_under(folder))
            contents.write(folder)
    return folder


def _is_sound(folder: Path) -> bool:
    with suppress(UserError):
        if contents := read_contents(folder):
            return not any(contents.fault_of(folder, name) for name in contents.files)
    return False

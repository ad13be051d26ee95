"""Writing to stdout, or to files and directories that appear whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from mtkit.streams.errors import UserError
from mtkit.streams.reading import COMPRESSED_SUFFIXES, FileName, is_standard_stream


def write_lines(lines: Iterable[str], path: FileName = None) -> None:
    """Write each line as it comes. Readers flush stdout before they wait, so a filter need not."""
    with open_output(path) as file:
        for line in lines:
            file.write(f"{line}\n".encode())


@contextmanager
def open_output(path: FileName = None) -> Iterator[IO[bytes]]:
    """Stdout, or a file that takes its name only once the block has succeeded; compressed if the name says so."""
    if is_standard_stream(path):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    suffix = Path(str(path)).suffix.lower()
    with _open_replacing(Path(str(path))) as file:
        if suffix in COMPRESSED_SUFFIXES:
            from xopen import xopen

            with xopen(file, "wb", threads=0, format=cast(Any, suffix[1:])) as compressed:
                yield compressed
        else:
            yield file


@contextmanager
def atomic_directory(path: str | os.PathLike[str], marker: str) -> Iterator[Path]:
    """An empty directory that becomes `path` once the block has succeeded.

    An existing directory is replaced only if it is empty or holds the file `marker`, which shows
    that it is an earlier result of the same tool.
    """
    target = Path(path).resolve()
    if target.exists() and not (target / marker).exists() and (not target.is_dir() or any(target.iterdir())):
        raise UserError(f"{path} exists and has no {marker}, so it will not be replaced; choose another --output")
    partial, old = _sibling(target, "partial"), _sibling(target, "old")
    try:
        with _blaming(path, partial):
            partial.mkdir(parents=True)
            yield partial
            if target.exists():
                target.rename(old)
            partial.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(partial, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


@contextmanager
def _open_replacing(path: Path) -> Iterator[IO[bytes]]:
    # Devices and pipes cannot be renamed over, and /dev/stdout must not be even when it leads to a file.
    if path.exists() and (not path.is_file() or str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))):
        with _blaming(path, path), open(path, "ab") as file:
            yield file
        return
    target = path.resolve()
    partial = _sibling(target, "partial")
    try:
        with _blaming(path, partial):
            with open(partial, "wb") as file:
                yield file
            partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _sibling(path: Path, role: str) -> Path:
    # Random, since process ids repeat across the machines that share a file system.
    return path.with_name(f".{path.name}.{os.urandom(4).hex()}.{role}")


@contextmanager
def _blaming(path: str | os.PathLike[str], partial: Path) -> Iterator[None]:
    """Make a failed write name the file that the user asked for."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename).startswith(str(partial))):
            error.filename = str(path)
        raise

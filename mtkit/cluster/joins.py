"""The ways to check a shard's output and to join it to the others'."""

import shutil
from collections.abc import Callable
from typing import IO, NamedTuple

from mtkit.cluster.shards import Shard


class Join(NamedTuple):
    find_fault: Callable[[Shard], str | None]  # what is wrong with the shard's output, as "wrote ..."
    copy: Callable[[Shard, IO[bytes]], None]


def _fault_in_lines(shard: Shard) -> str | None:
    with open(shard.file("out"), "rb") as file:
        written = sum(1 for _ in file)
    if written == shard.lines:
        return None
    return f"wrote {written} lines for {shard.lines} (use --join nbest or files if the command does not keep lines)"


def _copy_lines(shard: Shard, output: IO[bytes]) -> None:
    with open(shard.file("out"), "rb") as file:
        output.writelines(map(_ended, file))


def _fault_in_nbest(shard: Shard) -> str | None:
    covered = 0
    with open(shard.file("out"), "rb") as file:
        for number, line in enumerate(file, 1):
            identifier, bars, _ = line.partition(b"|||")
            if not bars or not identifier.strip().isdigit():
                return f"wrote a line {number} that is not an n-best entry, 'id ||| ...'"
            if int(identifier) not in (covered - 1, covered):
                return f"wrote n-best id {int(identifier)} where {covered} was due"
            covered = int(identifier) + 1
    return None if covered == shard.lines else f"wrote n-best entries for {covered} lines, not {shard.lines}"


def _copy_nbest(shard: Shard, output: IO[bytes]) -> None:
    with open(shard.file("out"), "rb") as file:
        for line in file:
            identifier, _, rest = line.partition(b"|||")
            output.write(b"%d |||%b" % (shard.start + int(identifier), _ended(rest)))


def _copy_bytes(shard: Shard, output: IO[bytes]) -> None:
    with open(shard.file("out"), "rb") as file:
        shutil.copyfileobj(file, output)


def _ended(line: bytes) -> bytes:
    return line if line.endswith(b"\n") else line + b"\n"


JOINS = {
    "lines": Join(_fault_in_lines, _copy_lines),
    "nbest": Join(_fault_in_nbest, _copy_nbest),
    "files": Join(lambda shard: None, _copy_bytes),
}

"""Running every shard until its output is right, and joining the outputs."""

import os
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Protocol

from mtkit.cluster.joins import Join
from mtkit.cluster.named_files import NamedFiles
from mtkit.cluster.shards import Shard, ShardFolder
from mtkit.streams import Progress, UserError, report

QUOTED_CHARACTERS = 300


class Runner(Protocol):
    def run(self, shards: Sequence[Shard], on_progress: Callable[[], None]) -> None:
        """Run the folder's script for each shard, and return when all have ended, well or not."""

    def wait_for_earlier_run(self) -> None:
        """A run that was killed outright leaves its jobs going."""

    def cancel(self) -> None: ...


def finish_shards(folder: ShardFolder, command: Sequence[str], runner: Runner, join: Join, retries: int) -> None:
    named_files = NamedFiles(command, folder.path / "named-files.json")
    try:
        _discard_stale_outputs(folder, named_files.changed_since_recorded(), runner)
        named_files.record()
        try:
            _run_unfinished(folder, runner, join, retries)
        finally:
            with suppress(OSError):  # On a full disk, the shards' own failure says more.
                named_files.record()
    except BaseException:
        runner.cancel()
        raise


def join_outputs(folder: ShardFolder, join: Join, output: IO[bytes]) -> None:
    """Also passes on what the shards said, since their logs go with the folder."""
    for shard in folder.shards:
        join.copy(shard, output)
        output.flush()  # A full disk must show while the shards are still there.
        for line in _log_lines(shard):
            report(f"shard {shard.number}: {line}")


def _discard_stale_outputs(folder: ShardFolder, changed_files: Sequence[str], runner: Runner) -> None:
    if changed_files:
        report(f"{changed_files[0]} has changed since the earlier run, so all shards run again")
        runner.cancel()
    runner.wait_for_earlier_run()
    for shard in folder.shards if changed_files else ():
        shard.file("out").unlink(missing_ok=True)


def _run_unfinished(folder: ShardFolder, runner: Runner, join: Join, retries: int) -> None:
    total = len(folder.shards)
    faults = _find_faults(folder.shards, join)
    if len(faults) < total:
        report(f"{total - len(faults)} of {total} shards are finished already")
    for shard in faults:
        shard.file("log").unlink(missing_ok=True)
    for attempt in range(retries + 1):
        if faults:
            _attempt(folder, list(faults), runner, "retrying shards" if attempt else "running shards")
            faults = _find_faults(list(faults), join)
            for shard, fault in faults.items():
                with open(shard.file("log"), "a", encoding="utf-8") as log:
                    print(f"attempt {attempt + 1} {fault}", file=log)
    if faults:
        raise UserError(_explain(faults, total, retries + 1))


def _attempt(folder: ShardFolder, shards: Sequence[Shard], runner: Runner, activity: str) -> None:
    for shard in shards:
        shard.file("out").unlink(missing_ok=True)
        shard.file("status").unlink(missing_ok=True)
    outputs = {shard.file("out").name for shard in shards}

    def count_outputs() -> None:
        # Listing the folder also makes a network file system forget that a file was missing.
        finished = outputs.intersection(os.listdir(folder.path))
        outputs.difference_update(finished)
        progress.advance(len(finished))

    with Progress(activity, len(shards), "shards") as progress:
        runner.run(shards, count_outputs)
    for unfinished in folder.path.glob("*.part"):
        unfinished.unlink()


def _find_faults(shards: Sequence[Shard], join: Join) -> dict[Shard, str]:
    faults = {shard: join.find_fault(shard) if shard.file("out").exists() else _ending(shard) for shard in shards}
    return {shard: fault for shard, fault in faults.items() if fault}


def _ending(shard: Shard) -> str:
    status = shard.file("status").read_text().strip() if shard.file("status").exists() else ""
    if not status:
        return "was stopped before its end"
    if int(status) == 128 + signal.SIGKILL:
        return "was killed, perhaps for lack of memory"
    return f"ended with status {status}"


def _explain(faults: dict[Shard, str], total: int, attempts: int) -> str:
    shard, fault = next(iter(faults.items()))
    # The last line is our own note of the attempt.
    said = [line for line in _log_lines(shard)[-2:-1] if not line.endswith(fault)]
    return (
        f"shard {shard.number} of {total} (input lines {min(shard.start + 1, shard.start + shard.lines)} to "
        f"{shard.start + shard.lines}) {fault}"
        + "".join(f", saying '{line[:QUOTED_CHARACTERS]}'" for line in said)
        + f"; {len(faults)} of {total} failed after {attempts} attempt{'s' * (attempts > 1)}; see {shard.file('log')}, "
        "then run the same command again: it skips finished shards"
    )


def _log_lines(shard: Shard) -> list[str]:
    text = shard.file("log").read_text(encoding="utf-8", errors="replace") if shard.file("log").exists() else ""
    return [line for line in text.splitlines() if line.strip()]

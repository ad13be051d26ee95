"""Submitting, awaiting and cancelling Slurm jobs through its own commands."""

import hashlib
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from mtkit.cluster.shards import SCRIPT_NAME, Shard, ShardFolder
from mtkit.streams import UserError, report

ARRAY_SIZE = 1000  # the most that Slurm allows unless its administrator says otherwise
SECONDS_BETWEEN_POLLS = (0.25, 30.0)  # at first, and at most; in between, a twentieth of the time waited
SECONDS_BEFORE_EXPLAINING_A_WAIT = 30
SECONDS_WITHOUT_CONTROLLER = 900


def require_slurm() -> None:
    if not shutil.which("sbatch"):
        raise UserError("Slurm's sbatch is not on PATH; run this on a login node, or without Slurm")


class Jobs:
    """The jobs that work in one folder. They go by a name derived from it, so a later process can find them too."""

    def __init__(self, folder: Path, label: str) -> None:
        self._folder = folder.resolve()
        if "\\" in str(self._folder):
            raise UserError(f"Slurm cannot write logs under the backslash in {self._folder}; choose another --work")
        self._name = f"mtkit-{label}-{hashlib.sha256(os.fsencode(self._folder)).hexdigest()[:8]}"
        self._selection = [f"--name={self._name}", f"--user={os.getuid()}"]

    def submit(self, script: str, log: str, options: Sequence[str]) -> str:
        """Returns the job's id. `log` is a file name in the folder, and may hold sbatch's patterns."""
        # Later options win: the user may change the first of ours, but not the last.
        defaults = ["--nodes=1", "--ntasks=1", "--cpus-per-task=1", "--requeue", "--export=ALL"]
        output = os.path.join(str(self._folder).replace("%", "%%"), log)
        fixed = [f"--job-name={self._name}", f"--chdir={self._folder}", f"--output={output}", "--open-mode=append"]
        result = _slurm(["sbatch", *defaults, *options, *fixed, "--parsable"], script)
        if result.returncode:
            raise UserError(f"Slurm refused the job ({_complaint(result)}); check the partition, account and limits")
        return result.stdout.split()[-1].partition(";")[0]

    def wait(self, on_poll: Callable[[], None] = lambda: None) -> None:
        """Until none is queued or running. Whether they succeeded is for their output to show."""
        start = time.monotonic()
        explained: set[str] = set()
        while queue := self._queue():
            on_poll()
            waited = time.monotonic() - start
            if waited > SECONDS_BEFORE_EXPLAINING_A_WAIT and all(state == "PENDING" for state, _ in queue):
                for reason in {reason for _, reason in queue} - explained:
                    report(f"{self._name} waits in Slurm's queue ({reason})")
                    explained.add(reason)
            time.sleep(min(max(waited / 20, SECONDS_BETWEEN_POLLS[0]), SECONDS_BETWEEN_POLLS[1]))
        on_poll()

    def cancel(self) -> None:
        if (result := _slurm(["scancel", *self._selection])).returncode:
            report(f"could not cancel the jobs ({_complaint(result)}); run scancel --name={self._name}")

    def _queue(self) -> list[tuple[str, str]]:
        """The state of each job, and the reason for it. A busy controller often fails to answer for a while."""
        deadline = time.monotonic() + SECONDS_WITHOUT_CONTROLLER
        while (result := _slurm(["squeue", *self._selection, "--all", "--noheader", "--format=%T %r"])).returncode:
            if time.monotonic() > deadline:
                raise UserError(f"Slurm does not answer ({_complaint(result)}); run this again when it does")
            report(f"Slurm does not answer ({_complaint(result)}); asking again")
            time.sleep(SECONDS_BETWEEN_POLLS[1])
        return [line.partition(" ")[::2] for line in result.stdout.splitlines()]


class JobArrays:
    """Runs shards as the tasks of job arrays."""

    def __init__(self, folder: ShardFolder, options: Sequence[str]) -> None:
        self._jobs, self._options = Jobs(folder.path, "shards"), options

    def run(self, shards: Sequence[Shard], on_progress: Callable[[], None]) -> None:
        # Shard 2345 is task 345 of the array for the third thousand.
        for thousand, members in groupby(shards, key=lambda shard: shard.number // ARRAY_SIZE):
            tasks = ",".join(str(shard.number % ARRAY_SIZE) for shard in members)
            script = f'#!/bin/sh\nexec sh {SCRIPT_NAME} "$(printf {thousand}%03d "$SLURM_ARRAY_TASK_ID")"\n'
            job = self._jobs.submit(script, f"{thousand}%3a.log", [*self._options, f"--array={tasks}"])
            report(f"submitted job array {job}")
        self._jobs.wait(on_progress)

    def wait_for_earlier_run(self) -> None:
        self._jobs.wait()

    def cancel(self) -> None:
        self._jobs.cancel()


def _slurm(command: Sequence[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
    # These variables would narrow what squeue shows and scancel ends.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))}
    return subprocess.run(
        command, input=stdin, env=environment, capture_output=True, check=False,
        encoding="utf-8", errors="surrogateescape",
    )


def _complaint(result: subprocess.CompletedProcess[str]) -> str:
    lines = (line.removeprefix(f"{result.args[0]}: ").removeprefix("error: ") for line in result.stderr.splitlines())
    return "; ".join(lines) or f"status {result.returncode}"

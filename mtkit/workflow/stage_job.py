"""Runs one stage of a recipe as a Slurm job, and waits for it: `stage_job.py TARGET OPTIONS COMMAND`.

Make's SHELL starts this in place of bash. It shows the job's log as it grows, and ends with the command's status.
"""

import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from mtkit.cluster.slurm import Jobs, require_slurm
from mtkit.cluster.stopping import exit_on_first_stop_signal
from mtkit.streams import UserError, report
from mtkit.streams.progress import speak_as

JOBS = "jobs"  # under stages/: each job's NAME.log, and NAME.submitted while it is out


def run_as_job(target: str, options: list[str], command: str) -> int:
    require_slurm()
    folder, name = Path(JOBS), re.sub(r"[^\w.]", "-", target.removeprefix("../"))
    log, status, submitted = (folder / f"{name}.{role}" for role in ("log", "status", "submitted"))
    jobs = Jobs(folder, name)
    folder.mkdir(exist_ok=True)
    status.unlink(missing_ok=True)
    log.write_bytes(b"")
    submitted.touch()
    follower = _LogFollower(log)
    try:
        report(f"{name} is job {jobs.submit(_script(command, status.absolute()), log.name, options)}")
        jobs.wait(follower.show_more)
    except SystemExit:
        jobs.cancel()
        jobs.wait(follower.show_more)  # Training saves first.
        submitted.unlink()
        raise
    except (UserError, OSError):
        jobs.cancel()
        raise
    submitted.unlink()
    # Listing the folder makes a network file system forget that a file was missing.
    if status.name not in os.listdir(folder) or not status.read_text().strip():
        raise UserError(f"the job for {name} ended early; see {log.absolute()}, and check TIME and MEMORY")
    return int(status.read_text())


def end_abandoned_jobs(stages: Path) -> None:
    """A recipe that was killed outright leaves its jobs going, and they would write over the next run's files."""
    for submitted in sorted(stages.glob(f"{JOBS}/*.submitted")):
        jobs = Jobs(submitted.parent, submitted.stem)
        with suppress(FileNotFoundError):  # The folder has been moved to a machine without Slurm.
            jobs.cancel()
            jobs.wait()
        submitted.unlink()


def _script(command: str, status: Path) -> str:
    settings = [f"command={shlex.quote(command)}", f"status_file={shlex.quote(str(status))}"]
    body = Path(__file__).with_suffix(".sbatch").read_text()
    return "\n".join(["#!/usr/bin/env bash", "cd .. || exit", *settings, body])


class _LogFollower:
    def __init__(self, log: Path) -> None:
        self._log, self._shown = log, 0

    def show_more(self) -> None:
        with open(self._log, "rb") as file:  # Opened anew, since a network file system may show old content otherwise.
            file.seek(self._shown)
            self._shown += sys.stderr.buffer.write(file.read())
        sys.stderr.buffer.flush()


if __name__ == "__main__":
    speak_as("slurm")
    exit_on_first_stop_signal()
    try:
        sys.exit(run_as_job(sys.argv[1], shlex.split(sys.argv[2]), sys.argv[3]))
    except (UserError, OSError) as error:
        report(str(error))
        sys.exit(1)

"""Running shards as processes on this machine."""

import os
import signal
import subprocess
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from mtkit.cluster.shards import SCRIPT_NAME, Shard, ShardFolder
from mtkit.cluster.stopping import stop_signals_deferred

SECONDS_BETWEEN_POLLS = 0.02
SECONDS_TO_STOP = 5


class LocalProcesses:
    def __init__(self, folder: ShardFolder, cpus: int) -> None:
        self._folder, self._cpus = folder, cpus
        self._running: list[subprocess.Popen[bytes]] = []

    def run(self, shards: Sequence[Shard], on_progress: Callable[[], None]) -> None:
        at_once = min(self._cpus, len(shards))
        waiting = deque(shards)
        while waiting or self._running:
            if waiting and len(self._running) < at_once:
                with stop_signals_deferred():  # Until it is listed, a process would be left running.
                    self._running.append(self._start(waiting.popleft(), self._cpus // at_once))
            elif ended := [process for process in self._running if process.poll() is not None]:
                self._running.remove(ended[0])
                if ended[0].returncode:  # The rest of its pipeline may still be at work.
                    _signal_group(ended[0], signal.SIGKILL)
                on_progress()
            else:
                time.sleep(SECONDS_BETWEEN_POLLS)

    def wait_for_earlier_run(self) -> None:
        """Nothing to do: its processes held the folder's lock."""

    def cancel(self) -> None:
        deadline = time.monotonic() + SECONDS_TO_STOP
        stopping = [process for process in self._running if _signal_group(process, signal.SIGTERM)]
        while stopping and time.monotonic() < deadline:
            time.sleep(SECONDS_BETWEEN_POLLS)
            stopping = [process for process in stopping if process.poll() is None or _signal_group(process, 0)]
        for process in stopping:
            _signal_group(process, signal.SIGKILL)
        self._running.clear()

    def _start(self, shard: Shard, cpus: int) -> subprocess.Popen[bytes]:
        # mtkit's tools take their default thread count from the first of these, and most others from the second.
        share = dict.fromkeys(("SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"), str(cpus))
        with open(shard.file("log"), "ab") as log:
            return subprocess.Popen(
                ["sh", shard.folder / SCRIPT_NAME, shard.name], env=os.environ | share, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, pass_fds=[self._folder.lock], start_new_session=True,
            )


def _signal_group(leader: subprocess.Popen[bytes], number: int) -> bool:
    """False if no process of the group is left."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader.pid, number)
        return True
    return False

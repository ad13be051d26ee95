import signal
import subprocess
from types import SimpleNamespace

import pytest

from mtkit.cluster.local import LocalProcesses


def test_a_process_that_was_starting_when_the_run_was_interrupted_is_ended(monkeypatch):
    started = []

    def start_and_interrupt(*_):
        started.append(subprocess.Popen(["sleep", "60"], start_new_session=True))
        signal.raise_signal(signal.SIGINT)
        return started[0]

    monkeypatch.setattr(LocalProcesses, "_start", start_and_interrupt)
    processes, earlier = LocalProcesses(None, cpus=1), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            processes.run([SimpleNamespace()], on_progress=lambda: None)
    finally:
        signal.signal(signal.SIGINT, earlier)
    processes.cancel()
    assert started[0].wait(10) == -signal.SIGTERM

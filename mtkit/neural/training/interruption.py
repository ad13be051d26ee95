"""Noting a request to stop, so that training can save between two updates. Importing this does not load torch."""

import signal

from mtkit.streams import Unfinished

SIGNALS = (signal.SIGTERM, signal.SIGUSR1, signal.SIGINT, signal.SIGHUP)


class Interruption:
    def __init__(self) -> None:
        self.requested = False

    def listen(self) -> None:
        for number in SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup still works.
                signal.signal(number, self._note)

    def stop_if_requested(self) -> None:
        """For the time before there is anything new to save."""
        if self.requested:
            raise Unfinished("stopped before any new training; the same command continues")

    def _note(self, _number: int, _frame: object) -> None:
        self.requested = True

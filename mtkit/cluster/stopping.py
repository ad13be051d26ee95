"""Making sure that a request to stop leaves time to cancel the jobs."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def exit_on_first_stop_signal() -> None:
    """Later ones are held back, from this process and those it then starts: Ctrl-C in a recipe sends several."""
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            sys.exit(128 + number)

    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)


@contextmanager
def stop_signals_deferred() -> Iterator[None]:
    """By Python's handlers, since a child would inherit a signal mask."""
    arrived: list[int] = []
    handlers = {number: signal.signal(number, lambda number, _frame: arrived.append(number))
                for number in STOP_SIGNALS if callable(signal.getsignal(number))}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if arrived:
            signal.raise_signal(arrived[0])

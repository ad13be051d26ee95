"""What a whole command costs, and printing the figures as Markdown."""

import os
import subprocess
import sys
from typing import NamedTuple

# Linux counts a parent's memory in its child's peak, so a process that holds nothing starts the command.
STARTER = """
import os, sys, time
start = time.perf_counter()
child = os.posix_spawnp("bash", ["bash", "-e", "-o", "pipefail", "-c", "exec >&2; " + sys.argv[1]], os.environ)
_, status, usage = os.wait4(child, 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    cpu: float  # seconds, user and system, of all its processes
    wall: float
    peak_mib: float  # of its largest process


def measure(command, cwd, cpus=1):
    """Run a shell command on that many CPUs. Its messages are shown only if it fails."""
    allowed = sorted(os.sched_getaffinity(0))[-cpus:]
    result = subprocess.run(
        [sys.executable, "-I", "-S", "-c", STARTER, command], cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True,
        env=os.environ | {"OMP_NUM_THREADS": str(cpus)}, preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    if result.returncode:
        sys.exit(f"{result.stderr[-2000:].decode(errors='replace')}\nthis failed in {cwd}: {command}")
    return Cost(*map(float, result.stdout.split()))


def median_cost(costs):
    """Each figure's own median; of an even number, the lower."""
    return Cost(*(sorted(figures)[(len(figures) - 1) // 2] for figures in zip(*costs, strict=True)))


def print_table(header, rows):
    """Each row appears as soon as it is known."""
    print_row(header)
    print("|---" * len(header) + "|")
    for row in rows:
        print_row(row)
    print(flush=True)


def print_row(cells):
    print("|", " | ".join(str(cell).replace("|", r"\|") for cell in cells), "|", flush=True)

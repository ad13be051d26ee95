"""Whether a run's needs fit the limits of a model, the disks and the memory."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mtkit.arrays.limits import MOST_NGRAMS, MOST_ROWS
from mtkit.statistical.needs import Needs
from mtkit.storage.contents import files_under

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def obstacles(needs: Needs, work: Path, runs_here: bool) -> Iterator[str]:
    """Each with its cure. Unless the stages run here, this machine's memory and temporary disk say nothing."""
    if needs.rows > MOST_ROWS:
        yield (f"the table would have about {needs.rows / 1e9:.1f} billion rows, and a model holds two billion; "
               "set PRUNE_ABOVE, or give EXTRACT --min-count or --max-translations")
    if needs.ngrams > MOST_NGRAMS:
        yield (f"the language models would have about {needs.ngrams / 1e9:.1f} billion n-grams, and a model holds "
               f"{MOST_NGRAMS / 1e9} billion; lower LM_ORDER, or give TRAIN_LM='train-lm -o 5 --prune 0 0 1'")
    temporary, spilled = Path(tempfile.gettempdir()), needs.temporary_disk * runs_here
    is_one_disk = work.stat().st_dev == temporary.stat().st_dev
    wanted, free = needs.disk + spilled * is_one_disk, shutil.disk_usage(work).free
    if wanted > free and wanted > free + _bytes_in(work):  # What an earlier run wrote is reused or replaced.
        cure = "choose another --work" + ", or set TMPDIR to another disk" * (is_one_disk and spilled > 0)
        yield f"the run needs about {with_unit(wanted)} of disk, and {work} has {with_unit(free)} free; {cure}"
    if not is_one_disk and spilled > (free := shutil.disk_usage(temporary).free):
        yield (f"sorting needs about {with_unit(spilled)} of disk, and {temporary} has {with_unit(free)} free; "
               "set TMPDIR to a larger disk")
    if runs_here and needs.memory > (memory := memory_limit()):
        yield (f"a stage needs about {with_unit(needs.memory)} of memory, and may use {with_unit(memory)} here; "
               "lower MAX_MEMORY, or ask for more memory")


def with_unit(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def memory_limit() -> int:
    """The machine's memory, or less if a container or a Slurm job has a limit."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            root, file = (CGROUPS / controllers, "memory.limit_in_bytes") if controllers else (CGROUPS, "memory.max")
            for group in (Path(name), *Path(name).parents):
                with suppress(OSError, ValueError):  # It has no such file, or that says "max".
                    limits.append(int((root / group.relative_to("/") / file).read_text()))
    return min(limits)


def _bytes_in(folder: Path) -> int:
    statuses = ((folder / name).stat() for name in files_under(folder))
    return sum({status.st_ino: status.st_size for status in statuses}.values())

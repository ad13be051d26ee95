"""Cleaning in two passes, since misaligned pairs can only be told once the whole corpus has been seen."""

import marshal
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

from mtkit.corpus.cleaning import Pair, Verdict, reasons_to_drop
from mtkit.corpus.misalignment import Sample, misaligned
from mtkit.streams import Progress


def without_misaligned(batches: Iterable[list[Verdict]], threads: int, seed: int) -> Iterator[list[Verdict]]:
    """The same batches, with a reason for the misaligned pairs too. They wait on disk, as a pipe is read only once."""
    sample, sizes = Sample(seed), []
    with TemporaryFile() as waiting:
        for batch in batches:
            sample.extend(pair for pair, reason in batch if reason is None)
            marshal.dump([(tuple(pair), reason) for pair, reason in batch], waiting)
            sizes.append(len(batch))
        checks = [check] if (check := misaligned(sample.in_order(), threads)) else []
        waiting.seek(0)
        with Progress("scoring", sum(sizes), "pairs") as progress:
            for size in sizes:
                batch = [Verdict(Pair(*fields), reason) for fields, reason in marshal.load(waiting)]
                new_reasons = iter(reasons_to_drop([pair for pair, reason in batch if reason is None], checks))
                yield [Verdict(pair, reason or next(new_reasons)) for pair, reason in batch]
                progress.advance(size)

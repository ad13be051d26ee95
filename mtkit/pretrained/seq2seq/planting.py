"""Writing terms into the source in place of its own words. A model often copies them, and fits the grammar to them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtkit.neural.search.tasks import Task
from mtkit.pretrained.seq2seq.engine import Output, encoder_ids
from mtkit.pretrained.seq2seq.reading import ROOM_FOR_FRAME


class Planted(NamedTuple):
    task: Task
    origins: np.ndarray  # (its pieces, the source's own pieces): the share of each that stands for each

    def for_source(self, output: Output) -> Output:
        """With attention on the source as it was. The log probability is still that for the planted one."""
        assert output.attention is not None
        return output._replace(attention=output.attention @ self.origins)


def planted(task: Task, terms: Sequence[int], longest: int) -> Planted:
    """With the first form of each of these terms, as far as they fit into the model's `longest` input."""
    inputs, size = list(encoder_ids(task)), len(task.source) - 1
    origins = np.eye(size)
    for term in sorted(terms, key=task.spans.__getitem__, reverse=True):
        (start, stop), ids = task.spans[term], next(form.ids for form in task.forms if form.term == term)
        if len(inputs) + len(ids) + ROOM_FOR_FRAME > longest:
            continue
        row = np.zeros(size)
        row[start:stop] = 1 / max(stop - start, 1)
        inputs[start:stop], origins = ids, np.vstack([origins[:start], *[row] * len(ids), origins[stop:]])
    return Planted(task._replace(source=inputs[: len(origins) + 1], framed=inputs, spans=(), forms=()), origins)

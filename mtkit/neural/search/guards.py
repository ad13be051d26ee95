"""Barring pieces by what a hypothesis has written so far: those that would make a loop, or end a listed run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mtkit.neural.search.adjusters import Adjuster, Beam
from mtkit.neural.search.predictor import Prediction
from mtkit.neural.search.tasks import LONGEST_ECHO, Task


class _Guard(Adjuster, ABC):
    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks = tasks
        self._written = np.zeros((len(tasks), 1, 0), np.int64)  # (sentences, beam, length)

    def bar(self, beam: Beam, prediction: Prediction) -> None:
        barred = np.concatenate([np.zeros((3, 0), np.int64), *self._moves()], axis=1)
        barred = barred[:, barred[2] != beam.end]  # which fills the empty places
        barred[2] = beam.columns_of(barred[0], barred[2])
        prediction.log_probabilities[tuple(beam.predictor.tensor(barred))] = -np.inf

    def advance(self, beam: Beam, kept: np.ndarray) -> None:
        parents, ids = beam.hypotheses.parents, beam.hypotheses.ids
        self._tasks = [self._tasks[row] for row in kept.tolist()]
        self._written = np.concatenate([self._written[kept[:, None], parents], ids[:, :, None]], axis=2)

    @abstractmethod
    def _moves(self) -> Iterator[np.ndarray]:
        """(3, moves): the row, the place in the beam and the id of each move to bar."""


class LoopGuard(_Guard):
    """For the tasks that ask for it. Their `word_pieces` say how many pieces count as a word."""

    def _moves(self) -> Iterator[np.ndarray]:
        written, length = self._written, self._written.shape[2]
        word_pieces = np.array([task.word_pieces for task in self._tasks])
        for word in np.unique(word_pieces[word_pieces > 0]).tolist():
            asks, longest = (word_pieces == word)[:, None], (LONGEST_ECHO + 1) * word
            for size in range(word, min(longest, (length + 1) // 2 + 1)):
                # The last size - 1 pieces match those one period earlier, so one more would complete the echo.
                earlier = written[:, :, length - 2 * size + 1 : length - size]
                echoes = (written[:, :, length - size + 1 :] == earlier).all(2)
                rows, places = np.nonzero(echoes & asks)
                yield np.stack([rows, places, written[rows, places, length - size]])
            if length >= longest:
                runs = sliding_window_view(written, longest, axis=2)
                recurs = (runs[..., :-1] == written[:, :, None, length - longest + 1 :]).all(3)
                rows, places, starts = np.nonzero(recurs & asks[:, :, None])
                yield np.stack([rows, places, runs[rows, places, starts, -1]])


class RunGuard(_Guard):
    """For the tasks' `barred_runs`."""

    def _moves(self) -> Iterator[np.ndarray]:
        length = self._written.shape[2]
        for row, task in enumerate(self._tasks):
            for *start, last in (run for run in task.barred_runs if len(run) <= length + 1):
                places = np.flatnonzero((self._written[row, :, length - len(start) :] == start).all(1))
                yield np.stack(np.broadcast_arrays(row, places, last))

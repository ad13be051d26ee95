"""Drawing translations from the model's distribution."""

from collections.abc import Sequence

import numpy as np

from mtkit.decoding.options import SearchOptions
from mtkit.neural.search.adjusters import Beam, Moves, Strategy
from mtkit.neural.search.predictor import Prediction, Scores
from mtkit.neural.search.tasks import Task

RESCORED_TOP_K = 32  # Without --top-k. Rescoring the whole vocabulary at each step would be too slow.
FEW_PIECES = 64  # Up to this --top-k, finding the pieces first is faster than weighing the whole vocabulary.


class Sampling(Strategy):
    """Each place in the beam is an independent sample. Its score is the model's, whatever the temperature."""

    def __init__(self, tasks: Sequence[Task], samples: int, options: SearchOptions) -> None:
        self._temperature, self._top_k = options.temperature, options.top_k
        self._has_few_pieces = 0 < (options.top_k or 0) <= FEW_PIECES
        # Each line has its own draws, so they do not depend on the batch.
        self._draws = np.zeros((len(tasks), max(task.max_length for task in tasks) + 1, samples), np.float32)
        for draws, task in zip(self._draws, tasks, strict=True):
            generator = np.random.default_rng([options.seed, task.line])
            draws[: task.max_length + 1] = generator.random((task.max_length + 1, samples), np.float32)

    def propose(self, beam: Beam, prediction: Prediction, is_rescored: bool) -> Moves:
        """Each sample's draw; or its likeliest pieces for `choose` to draw among, if few or still to be rescored."""
        predictor, log_probabilities = beam.predictor, prediction.log_probabilities
        parents = np.broadcast_to(np.arange(beam.hypotheses.ids.shape[1]), (len(beam.live), beam.width))
        if log_probabilities.shape[1] < beam.width:  # All the samples begin from one hypothesis.
            log_probabilities = log_probabilities[:, [0] * beam.width]
        if is_rescored or self._has_few_pieces:
            so_far = beam.hypotheses.totals[beam.rows, parents].reshape(-1, 1)
            each = log_probabilities.reshape(len(so_far), 1, -1)
            _, columns, totals = predictor.best_continuations(each, so_far, self._top_k or RESCORED_TOP_K)
            parents = parents.repeat(columns.shape[1], axis=1)
            columns, totals = columns.reshape(parents.shape), totals.reshape(parents.shape)
        else:
            columns = self._draw(beam, log_probabilities)
            totals = beam.hypotheses.totals + predictor.values_at(log_probabilities, columns[:, :, None])[:, :, 0]
        return Moves.free(parents, beam.ids_of(columns, totals), totals)

    def choose(self, beam: Beam, moves: Moves, is_rescored: bool) -> Moves:
        if not (is_rescored or self._has_few_pieces):
            return moves
        scores = moves.scores.reshape(len(beam.live), beam.width, -1)  # (sentences, samples, pieces)
        drawn = self._draw(beam, beam.predictor.tensor(scores))
        return moves.at(beam.rows, np.arange(beam.width) * scores.shape[2] + drawn)

    def _draw(self, beam: Beam, scores: Scores) -> np.ndarray:
        return beam.predictor.draw(scores, 1 - self._draws[beam.live, beam.length], self._temperature, self._top_k)

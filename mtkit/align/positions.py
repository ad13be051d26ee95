"""Position models: where an emitted word looks for its given word, before the words themselves are considered."""

import numpy as np

from mtkit.align.corpus import MAX_TOKENS
from mtkit.align.diagonal import ONE_MORE_WORD, infer_diagonal
from mtkit.align.lattice import Lattice

Arrays = dict[str, np.ndarray]


class PositionModel:
    """One direction's model. It keeps no state: `parameters` are handed to it, and saved with the aligner."""

    def initial(self) -> Arrays:
        """The parameters to start from. Those that an earlier stage has learnt under the same name are kept."""
        return {}

    def infer(self, lattice: Lattice, parameters: Arrays) -> Arrays:
        """Turn the lattice into posteriors, and return statistics to be summed. Several threads call this at once."""
        raise NotImplementedError

    def update(self, parameters: Arrays, statistics: Arrays) -> Arrays:
        """The parameters that change after a pass over the corpus."""
        return {}


class Uniform(PositionModel):
    """IBM Model 1: every given word, and the null word, is equally likely."""

    def infer(self, lattice: Lattice, parameters: Arrays) -> Arrays:
        infer_diagonal(lattice, 0.0, ONE_MORE_WORD, np.empty((2, MAX_TOKENS)))
        return {}


class Diagonal(PositionModel):
    """IBM Model 2 as fast_align has it: one number, the tension, says how close links keep to the diagonal."""

    NULL_PROBABILITY = 0.08
    MAX_TENSION = 14.0
    START = 4.0

    def initial(self) -> Arrays:
        return {"tension": np.array([self.START])}

    def infer(self, lattice: Lattice, parameters: Arrays) -> Arrays:
        sums = infer_diagonal(lattice, parameters["tension"][0], self.NULL_PROBABILITY, np.empty((2, MAX_TOKENS)))
        return {"distances": np.array(sums)}

    def update(self, parameters: Arrays, statistics: Arrays) -> Arrays:
        observed, expected, variance = statistics["distances"]
        newton_step = (expected - observed) / variance if variance > 1e-6 else 0
        return {"tension": np.clip(parameters["tension"] + newton_step, 0, self.MAX_TENSION)}

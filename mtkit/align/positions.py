"""Position models: where an emitted word looks for its given word, before the words themselves are considered."""

import numpy as np

from mtkit.align.corpus import MAX_TOKENS
from mtkit.align.diagonal import infer_diagonal, infer_uniform
from mtkit.align.fertility import FERTILITIES, STEP, weigh_by_fertility
from mtkit.align.hmm import WORD_JUMPS, forward_backward
from mtkit.align.lattice import Lattice
from mtkit.arrays.lanes import LANES

Arrays = dict[str, np.ndarray]

COMMON_WORDS = 255  # These have jumps and fertilities of their own; all other words share one set.


class PositionModel:
    """One direction's model. It keeps no state: its `parameters` are handed to it, and saved with the aligner."""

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
    """IBM Model 1."""

    def infer(self, lattice: Lattice, parameters: Arrays) -> Arrays:
        infer_uniform(lattice)
        return {}


class Diagonal(PositionModel):
    """IBM Model 2 as fast_align has it: one number, the tension, says how close links keep to the diagonal."""

    MAX_TENSION = 7.0  # The likelihood often peaks near 12, where the prior overrules the words and links get worse.

    def initial(self) -> Arrays:
        return {"tension": np.array([4.0]), "unaligned": np.array([0.08])}

    def infer(self, lattice: Lattice, parameters: Arrays) -> Arrays:
        work = np.zeros(3 * (MAX_TOKENS + LANES), np.float32)
        sums = infer_diagonal(lattice, parameters["tension"].item(), parameters["unaligned"].item(), work)
        return {"distances": np.array(sums)}

    def update(self, parameters: Arrays, statistics: Arrays) -> Arrays:
        observed, expected, variance = statistics["distances"]
        newton_step = (expected - observed) / variance if variance > 1e-4 else 0
        return {"tension": np.clip(parameters["tension"] + newton_step, 0, self.MAX_TENSION)}


class Hmm(PositionModel):
    """Each link depends on the one before, by the distance between them and the word jumped from (He 2007)."""

    LONGEST_JUMP = 10
    PRIOR_JUMPS = 50  # the weight of all words' jumps in the estimate for one word

    def initial(self) -> Arrays:
        distances = np.arange(-self.LONGEST_JUMP, self.LONGEST_JUMP + 1)
        weights = 1 / (1 + abs(distances - 1)) ** 2
        return {"jumps": np.tile(weights, (WORD_JUMPS + COMMON_WORDS + 1, 1)), "unaligned": np.array([0.2])}

    def infer(self, lattice: Lattice, parameters: Arrays) -> Arrays:
        return {"jumps": forward_backward(lattice, parameters["jumps"], parameters["unaligned"].item(), count=True)}

    def update(self, parameters: Arrays, statistics: Arrays) -> Arrays:
        # Weights are normalised anew for each position in each sentence, so relative frequencies would favour the
        # jumps that are possible most often. Jumps taken over jumps offered is the step that raises the likelihood.
        taken, offered = statistics["jumps"]
        all_taken = taken[WORD_JUMPS:].sum(axis=0) + 1
        all_offered = offered[WORD_JUMPS:].sum(axis=0) + 1 / parameters["jumps"][-1]
        share = self.PRIOR_JUMPS / all_taken.sum()
        return {"jumps": np.maximum((taken + share * all_taken) / (offered + share * all_offered), 1e-6)}


class Fertility(Hmm):
    """The HMM, times a weight for the number of words that each given word emits."""

    PRIOR_WORDS = 20  # the weight of all words' fertilities in the estimate for one word
    # As in IBM Model 3: the HMM already makes n links about n! times less likely.
    ORDERS = np.array([1, 1, 2, 6])

    def initial(self) -> Arrays:
        return super().initial() | {"fertilities": np.tile([0.2, 0.7, 0.08, 0.02], (COMMON_WORDS + 1, 1))}

    def infer(self, lattice: Lattice, parameters: Arrays) -> Arrays:
        first = lattice._replace(cells=lattice.cells.copy(), null=lattice.null.copy())
        forward_backward(first, parameters["jumps"], parameters["unaligned"].item(), count=False)
        counts, own = np.zeros_like(parameters["fertilities"]), np.ones(FERTILITIES * LANES, np.float32)
        work = np.empty((np.diff(lattice.emitted_starts).max() + 1) * STEP, np.float32)
        weigh_by_fertility(first, parameters["fertilities"], lattice.cells, counts, own, work)
        # The pair's likelihood stays the plain HMM's, since the product with the weights is not normalised.
        statistics = super().infer(lattice._replace(log_ratios=lattice.log_ratios.copy()), parameters)
        return statistics | {"fertilities": counts}

    def update(self, parameters: Arrays, statistics: Arrays) -> Arrays:
        counts = statistics["fertilities"]
        overall = (counts.sum(axis=0) + 1) / (counts.sum() + FERTILITIES)
        shares = (counts + self.PRIOR_WORDS * overall) / (counts.sum(axis=1, keepdims=True) + self.PRIOR_WORDS)
        return super().update(parameters, statistics) | {"fertilities": shares * self.ORDERS}

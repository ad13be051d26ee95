"""The alignment methods. A plug-in adds one by registering a `Method` under the entry-point group `mtkit.aligners`."""

from typing import NamedTuple

from mtkit.align.estimation import Smoothing
from mtkit.align.positions import Diagonal, Fertility, Hmm, PositionModel, Uniform
from mtkit.align.words import LOWER_CASE


class Method(NamedTuple):
    stages: tuple[tuple[PositionModel, int], ...]  # each model and its passes of EM; the last model aligns
    smoothing: Smoothing = Smoothing()
    symmetrize: str = "grow-diag-final-and"


AGREEMENT = Smoothing(levels=(LOWER_CASE, 5, 3), agree=True, strength=10.0, copying=0.1)

MODEL1 = Method(((Uniform(), 5),))
DIAGONAL = Method(((Diagonal(), 4),), Smoothing(dirichlet=0.01))
HMM = Method(((Uniform(), 3), (Hmm(), 4)), AGREEMENT, "posterior")
FERTILITY = Method(((Uniform(), 3), (Hmm(), 1), (Fertility(), 3)), AGREEMENT, "posterior")

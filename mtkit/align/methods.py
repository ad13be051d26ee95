"""The alignment methods. A plug-in adds one by registering a `Method` under the entry-point group `mtkit.aligners`."""

from typing import NamedTuple

from mtkit.align.positions import Diagonal, PositionModel, Uniform
from mtkit.align.translation import Smoothing


class Method(NamedTuple):
    stages: tuple[tuple[PositionModel, int], ...]  # each model and its passes of EM; the last model aligns
    smoothing: Smoothing = Smoothing()
    symmetrize: str = "grow-diag-final-and"


MODEL1 = Method(((Uniform(), 5),))
DIAGONAL = Method(((Diagonal(), 4),), Smoothing(dirichlet=0.01))

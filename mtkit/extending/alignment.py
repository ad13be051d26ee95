"""What an aligner plug-in may import."""

from mtkit.align.lattice import Lattice
from mtkit.align.methods import Method
from mtkit.align.positions import Diagonal, PositionModel, Uniform

__all__ = ["Diagonal", "Lattice", "Method", "PositionModel", "Uniform"]

"""The names of the ways to join two directions, apart from their kernels so that `--help` can list them."""

HEURISTICS = ("intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and")
# A model can also average the link probabilities of its directions, or give one direction alone.
JOINS = ("posterior", *HEURISTICS, "forward", "reverse")

"""The product of `packed_linear.py`, whose inputs and weights are cut into groups of columns."""

import numpy as np

from mtkit.arrays.kernels import kernel
from mtkit.neural.compiled.layout import STRIP, TILE_ROWS, WEIGHTS_IN_A_WORD
from mtkit.neural.compiled.product_kernels import quantize
from mtkit.neural.compiled.tiles import TILE_STRIPS, tile_in_8_bits, tile_in_floats, tile_in_halves

# A block of the outputs, and a group of its inputs, stay in the second-level cache while the weights pass.
BLOCK_ROWS = 20 * TILE_ROWS


@kernel
def multiply_groups(
    inputs: np.ndarray, weights: np.ndarray, per_word: int, first: int, last: int, outputs: np.ndarray
) -> None:
    """Fill the outputs of the blocks from `first` up to `last`.

    Args:
        inputs: (groups, rows, words), where the rows are whole tiles.
        weights: (blocks, groups, strips, words + EXTRA, STRIP).
        per_word: how many weights a word holds.
    """
    groups, rows, strips = inputs.shape[0], inputs.shape[1], weights.shape[2]
    for start in range(0, rows, BLOCK_ROWS):
        for block in range(first, last):
            for group in range(groups):
                values, layer, adds = inputs[group], weights[block, group], min(group, 1)
                for strip in range(0, strips, TILE_STRIPS):
                    column = (block * strips + strip) * STRIP
                    for row in range(start, min(start + BLOCK_ROWS, rows), TILE_ROWS):
                        ahead = strip + TILE_STRIPS + row // TILE_ROWS % TILE_STRIPS
                        if per_word == WEIGHTS_IN_A_WORD:
                            tile_in_8_bits(values, layer, outputs, row, strip, column, ahead, adds, 0)
                        elif per_word == 2:
                            tile_in_halves(values, layer, outputs, row, strip, column, ahead, adds, 0)
                        else:
                            tile_in_floats(values, layer, outputs, row, strip, column, ahead, adds, 0)


@kernel
def levels_of(inputs: np.ndarray) -> np.ndarray:
    """The inputs in 8 bits, with a range for each group of each row."""
    groups, rows, width = inputs.shape
    levels = np.empty((groups, rows, width // WEIGHTS_IN_A_WORD + STRIP), np.float32)
    for group in range(groups):
        quantize(np.full(1, rows), inputs[group], levels[group])
    return levels

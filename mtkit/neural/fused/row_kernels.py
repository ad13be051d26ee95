"""Layer norm, dropout and transposing, each in one pass over the rows. Widths are multiples of LANES."""

import numpy as np

from mtkit.arrays.kernels import kernel
from mtkit.neural.fused.lanes import LANES, coin_flips, load, repeated, store, total, transpose_tile


@kernel
def norm_forward(
    inputs: np.ndarray, gain: np.ndarray, bias: np.ndarray, epsilon: float, moments: np.ndarray, outputs: np.ndarray
) -> None:
    """Also keep each row's mean and inverse deviation in `moments`."""
    rows, width = inputs.shape
    for row in range(rows):
        sums = squares = repeated(0)
        for column in range(0, width, LANES):
            sums += load(inputs, row, column)
        mean = total(sums) * (1 / width)
        for column in range(0, width, LANES):
            centred = load(inputs, row, column) - mean
            squares += centred * centred
        moments[row, 0], moments[row, 1] = mean, 1 / np.sqrt(total(squares) * (1 / width) + epsilon)
    for row in range(rows):
        mean, scale = moments[row, 0], moments[row, 1]
        for column in range(0, width, LANES):
            normed = (load(inputs, row, column) - mean) * scale
            store(outputs, row, column, normed * load(gain, 0, column) + load(bias, 0, column))


@kernel
def norm_backward(
    inputs: np.ndarray,
    gain: np.ndarray,
    moments: np.ndarray,
    d_outputs: np.ndarray,
    d_inputs: np.ndarray,
    d_gain_and_bias: np.ndarray,
) -> None:
    """With n the normed row and g = d_outputs * gain: d_inputs = (g - mean(g) - n * mean(g * n)) / deviation."""
    rows, width = inputs.shape
    for row in range(rows):
        mean, scale = moments[row, 0], moments[row, 1]
        sums = products = repeated(0)
        for column in range(0, width, LANES):
            normed, incoming = (load(inputs, row, column) - mean) * scale, load(d_outputs, row, column)
            store(d_gain_and_bias, 0, column, load(d_gain_and_bias, 0, column) + incoming * normed)
            store(d_gain_and_bias, 1, column, load(d_gain_and_bias, 1, column) + incoming)
            incoming *= load(gain, 0, column)
            sums += incoming
            products += incoming * normed
        offset, slope = total(sums) * (1 / width), total(products) * (1 / width)
        for column in range(0, width, LANES):
            normed = (load(inputs, row, column) - mean) * scale
            incoming = load(d_outputs, row, column) * load(gain, 0, column)
            store(d_inputs, row, column, (incoming - offset - normed * slope) * scale)


@kernel
def drop(inputs: np.ndarray, rate: float, seed: int, added: np.ndarray, outputs: np.ndarray) -> None:
    """Dropout, plus `added` unless that has no rows. The mask is never stored: the same seed draws it again."""
    rows, width = inputs.shape
    scale = 1 / (1 - rate)
    for row in range(rows):
        for column in range(0, width, LANES):
            values = load(inputs, row, column) * scale * coin_flips(seed + row * width + column, rate)
            store(outputs, row, column, values + load(added, row, column) if len(added) else values)


@kernel
def transpose(inputs: np.ndarray, outputs: np.ndarray) -> None:
    """For float32, with the number of rows a multiple of LANES too."""
    for row in range(0, inputs.shape[0], LANES):
        for column in range(0, inputs.shape[1], LANES):
            transpose_tile(inputs, row, column, outputs)

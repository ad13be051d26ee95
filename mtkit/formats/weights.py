"""Weights files, and the `Name0= v ...` notation that they share with n-best lists and moses.ini."""

import math
from collections.abc import Iterable, Mapping, Sequence

from mtkit.streams import FileName, UserError, name_of, read_lines

Values = dict[str, tuple[float, ...]]


def format_named_values(values: Mapping[str, Sequence[float]], digits: int = 9) -> list[str]:
    """One `Name0= v ...` string for each name: the lines of a weights file."""
    # Adding 0.0 turns -0.0 into 0.0.
    return [" ".join([f"{name}=", *(f"{value + 0.0:.{digits}g}" for value in row)]) for name, row in values.items()]


def parse_named_values(text: str, where: str) -> Values:
    values: dict[str, list[float]] = {}
    row: list[float] | None = None
    for token in text.replace(" =", "=").replace("=", "= ").split():
        if token.endswith("="):
            if token[:-1] in values:
                raise UserError(f"{where}: {token[:-1]} appears twice; give all its values after one name")
            row = values[token[:-1]] = []
            continue
        try:
            value = float(token)
        except ValueError:
            value = math.nan
        if row is None or not math.isfinite(value):
            raise UserError(f"{where}: unexpected '{token}'; write a name and its numbers as in 'LM0= 0.5'")
        row.append(value)
    return {name: tuple(row) for name, row in values.items()}


def parse_weights(numbered_lines: Iterable[tuple[int, str]], name: str) -> Values:
    weights: Values = {}
    for number, line in numbered_lines:
        for feature, row in parse_named_values(line.partition("#")[0], f"{name}, line {number}").items():
            if feature in weights or not row:
                raise UserError(f"{name}, line {number}: {feature} needs one line, with all its weights on it")
            weights[feature] = row
    return weights


def read_weights(path: FileName) -> Values:
    weights = parse_weights(enumerate(read_lines(path), 1), name_of(path))
    if not weights:
        raise UserError(f"{name_of(path)} holds no weights; write lines such as 'LM0= 0.5'")
    return weights

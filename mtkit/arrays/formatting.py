"""Writing words and numbers as text inside kernels.

Each `put_` step writes at `position` in a byte array and returns the position after what it wrote.
It may scribble on the next `SLACK_BYTES`.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from mtkit.arrays.kernels import inlined, kernel, step

SLACK_BYTES = 16
NUMBER_BYTES = 16  # enough for any number of up to eight digits, with the character after it
TAB, NEWLINE, SPACE, PLUS, MINUS, POINT, ZERO, LETTER_E, BAR = b"\t\n +-.0e|"

_LARGEST_EXPONENT = 300
_POWERS_OF_TEN = np.array([float(f"1e{power}") for power in range(-_LARGEST_EXPONENT, _LARGEST_EXPONENT + 1)])
_SMALLEST_NUMBER = 1e-290


class Spellings(NamedTuple):
    """Word `i` and a space after it are `text[starts[i]:starts[i + 1]]`."""

    text: np.ndarray  # uint8
    starts: np.ndarray  # int64


def spell(words: Iterable[str]) -> Spellings:
    encoded = [f"{word} ".encode() for word in words]
    text = np.frombuffer(bytearray().join([*encoded, bytes(SLACK_BYTES)]), np.uint8)
    return Spellings(text, np.cumsum([0, *map(len, encoded)], dtype=np.int64))


def text_buffer(spellings: Spellings, rows: np.ndarray, word_columns: int, other_bytes_a_row: int) -> np.ndarray:
    """Room for a line from each row, whose leading columns are words."""
    return np.empty(_word_bytes(spellings, rows, word_columns) + len(rows) * other_bytes_a_row + SLACK_BYTES, np.uint8)


@kernel
def _word_bytes(spellings: Spellings, rows: np.ndarray, word_columns: int) -> int:
    total = 0
    for row in range(len(rows)):
        for column in range(word_columns):
            word = np.uint64(rows[row, column])
            total += spellings.starts[word + np.uint64(1)] - spellings.starts[word]
    return total


@inlined
def put_byte(text: np.ndarray, position: int, byte: int) -> int:
    text[np.uint64(position)] = byte
    return position + 1


@inlined
def put_word(text: np.ndarray, position: int, spellings: Spellings, word: int) -> int:
    """The word and a space."""
    start = spellings.starts[np.uint64(word)]
    length = spellings.starts[np.uint64(word + 1)] - start
    done = 0
    while done < length:
        _copy_chunk(text, position + done, spellings.text, start + done)
        done += SLACK_BYTES
    return position + length


@inlined
def put_integer(text: np.ndarray, position: int, value: int) -> int:
    """A number that is not negative."""
    if value < 10:
        return put_byte(text, position, ZERO + value)
    digits, limit = 2, 100
    while value >= limit:
        digits, limit = digits + 1, limit * 10
    return _put_digits(text, position, value, digits)


@step
def put_number(text: np.ndarray, position: int, value: float, digits: int) -> int:
    """A finite number as by printf's %g, to at most eight significant digits."""
    if value < 0:
        position, value = put_byte(text, position, MINUS), -value
    if value < _SMALLEST_NUMBER or (value < _power_of_ten(digits) and value == int(value)):
        return put_integer(text, position, int(value))
    # 1233 / 4096 is close to log10(2), so the binary exponent gives the decimal one or one less.
    exponent = ((np.float64(value).view(np.int64) >> 52) - 1023) * 1233 >> 12
    exponent += value >= _power_of_ten(exponent + 1)
    mantissa = int(np.rint(value * _power_of_ten(digits - 1 - exponent)))
    if mantissa >= _power_of_ten(digits):
        mantissa, exponent = mantissa // 10, exponent + 1
    if -4 <= exponent < digits:
        return _put_decimal(text, position, mantissa, digits, exponent + 1)
    position = put_byte(text, _put_decimal(text, position, mantissa, digits, 1), LETTER_E)
    position = put_byte(text, position, MINUS if exponent < 0 else PLUS)
    return _put_digits(text, position, abs(exponent), 2 + (abs(exponent) >= 100))


@inlined
def _power_of_ten(exponent: int) -> float:
    return _POWERS_OF_TEN[np.uint64(exponent + _LARGEST_EXPONENT)]


@inlined
def _put_decimal(text: np.ndarray, position: int, mantissa: int, digits: int, whole_digits: int) -> int:
    """The digits with a point after `whole_digits` of them, which may be none or fewer, and no trailing zeros."""
    if whole_digits < 1:
        digits, whole_digits = digits + 1 - whole_digits, 1
    end = _put_digits(text, position + 1, mantissa, digits)
    point = position + whole_digits
    while position < point:
        position = put_byte(text, position, text[np.uint64(position + 1)])
    put_byte(text, point, POINT)
    while text[np.uint64(end - 1)] == ZERO:
        end -= 1
    return point if end == point + 1 else end


@inlined
def _put_digits(text: np.ndarray, position: int, value: int, digits: int) -> int:
    rest, ten, place = np.uint64(value), np.uint64(10), position + digits
    while place > position:
        place -= 1
        text[np.uint64(place)] = np.uint64(ZERO) + rest % ten
        rest //= ten
    return position + digits


def _copy_chunk(target: np.ndarray, position: int, source: np.ndarray, start: int) -> None:
    """Copy `SLACK_BYTES`. Compiled, it is one vector move; a loop over a word's bytes would mispredict its end."""
    target[position : position + SLACK_BYTES] = source[start : start + SLACK_BYTES]


@overload(_copy_chunk)
def _compile_copy_chunk(target, position, source, start):  # type: ignore[no-untyped-def]
    return lambda target, position, source, start: _move_vector(target, position, source, start)


@intrinsic
def _move_vector(_typing: Any, target: Any, position: Any, source: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, origin = (
            builder.gep(context.make_array(signature.args[i])(context, builder, values[i]).data, [values[i + 1]])
            for i in (0, 2)
        )
        cgutils.raw_memcpy(builder, to, origin, context.get_constant(types.intp, SLACK_BYTES), 1)

    return types.void(target, position, source, start), generate

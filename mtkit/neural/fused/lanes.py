"""Sixteen float32 values as one Numba value, which LLVM maps to whatever vector registers the CPU has.

Loops over a short sentence are too short for the automatic vectoriser, and it has no vector `exp`.
Arrays here are C-contiguous matrices of float32, or of uint16 holding bfloat16. Nothing checks bounds.
"""

import math
import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

intrinsic: Any = extending.intrinsic  # Its own annotation counts the typing context as a caller's argument.

LANES = 16

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_SHORTS = ir.VectorType(ir.IntType(16), LANES)
_LANE_NUMBERS = ir.Constant(_INTEGERS, list(range(LANES)))
_FUSABLE = ("contract",)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


Lanes = LanesType()
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _all(kind: ir.VectorType, value: float) -> ir.Constant:
    return ir.Constant(kind, [value] * LANES)


def _repeat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    return builder.shuffle_vector(builder.insert_element(empty, scalar, ir.IntType(32)(0)), empty, _all(_INTEGERS, 0))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    return value if kind == Lanes else _repeat(builder, context.cast(builder, value, kind, types.float32))


def _as_integers(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    return _repeat(builder, context.cast(builder, value, kind, types.int32))


def _address(context: Any, builder: Any, kind: Any, matrix: Any, row: Any, column: Any) -> Any:
    matrix = context.make_array(kind)(context, builder, matrix)
    offset = builder.add(builder.mul(row, builder.extract_value(matrix.shape, 1)), column)
    vector = _FLOATS if kind.dtype == types.float32 else _SHORTS
    return builder.bitcast(builder.gep(matrix.data, [offset]), vector.as_pointer())


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


def _fold(builder: Any, values: Any, combine: Any) -> Any:
    for distance in (8, 4, 2, 1):
        partners = ir.Constant(_INTEGERS, [lane ^ distance for lane in range(LANES)])
        values = combine(values, builder.shuffle_vector(values, values, partners))
    return builder.extract_element(values, ir.IntType(32)(0))


def _define_arithmetic(function: Any, instruction: str) -> None:
    """`lanes + lanes`, `lanes * number` and so on."""
    type_callable(function)(lambda _context: lambda first, second: Lanes if first == Lanes else None)

    @lower_builtin(function, LanesType, types.Any)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        second = _as_lanes(context, builder, arguments[1], signature.args[1])
        return getattr(builder, instruction)(arguments[0], second, flags=_FUSABLE)


for _name in ("add", "sub", "mul"):
    _define_arithmetic(getattr(operator, _name), f"f{_name}")
    _define_arithmetic(getattr(operator, f"i{_name}"), f"f{_name}")


@intrinsic
def load(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        values = builder.load(_address(context, builder, matrix, *arguments), align=2)
        if matrix.dtype == types.float32:
            return values
        return builder.bitcast(builder.shl(builder.zext(values, _INTEGERS), _all(_INTEGERS, 16)), _FLOATS)

    return Lanes(matrix, types.intp, types.intp), generate


@intrinsic
def store(_typing: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        stored = arguments[3]
        if matrix.dtype != types.float32:
            rounded = builder.add(builder.bitcast(stored, _INTEGERS), _all(_INTEGERS, 0x8000))
            stored = builder.trunc(builder.lshr(rounded, _all(_INTEGERS, 16)), _SHORTS)
        builder.store(stored, _address(context, builder, matrix, *arguments[:3]), align=2)

    return types.void(matrix, types.intp, types.intp, Lanes), generate


@intrinsic
def prefetch(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start bringing these values into the cache. They may lie outside the matrix."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, matrix, *arguments), ir.IntType(8).as_pointer())
        reading, second_level, data = map(ir.IntType(32), (0, 2, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, reading.type, reading.type, reading.type])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, reading, second_level, data])

    return types.void(matrix, types.intp, types.intp), generate


@intrinsic
def transpose_tile(_typing: Any, matrix: Any, row: Any, column: Any, result: Any) -> Any:
    """Copy the LANES by LANES tile at (row, column) of a float32 matrix, transposed, to (column, row) of `result`."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        def rows(array: Any, top: Any, leftmost: Any) -> list[Any]:
            numbers = [builder.add(top, top.type(number)) for number in range(LANES)]
            return [_address(context, builder, matrix, array, number, leftmost) for number in numbers]

        source, top, leftmost, target = arguments
        tile = [builder.load(address, align=4) for address in rows(source, top, leftmost)]
        zipped = [lane // 2 + lane % 2 * LANES for lane in range(LANES)]
        halves = [ir.Constant(_INTEGERS, [lane + start for lane in zipped]) for start in (0, LANES // 2)]
        for _ in range(4):  # Zipping the upper rows with the lower ones log2(LANES) times transposes them.
            pairs = zip(tile[: LANES // 2], tile[LANES // 2 :], strict=True)
            tile = [builder.shuffle_vector(upper, lower, half) for upper, lower in pairs for half in halves]
        for values, address in zip(tile, rows(target, leftmost, top), strict=True):
            builder.store(values, address, align=4)

    return types.void(matrix, types.intp, types.intp, matrix), generate


@intrinsic
def element(_typing: Any, matrix: Any, offset: Any) -> Any:
    """One value of a float32 matrix, by its distance from the first."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(builder.gep(context.make_array(matrix)(context, builder, arguments[0]).data, arguments[1:]))

    return types.float32(matrix, types.intp), generate


@intrinsic
def repeated(_typing: Any, number: Any) -> Any:
    return Lanes(number), lambda context, builder, _, arguments: _as_lanes(context, builder, arguments[0], number)


@intrinsic
def total(_typing: Any, values: Any) -> Any:
    return types.float32(Lanes), lambda _context, builder, _, arguments: _fold(builder, arguments[0], builder.fadd)


@intrinsic
def highest(_typing: Any, values: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _fold(builder, arguments[0], lambda first, second: _larger(builder, first, second))

    return types.float32(Lanes), generate


@intrinsic
def maximum(_typing: Any, first: Any, second: Any) -> Any:
    return Lanes(Lanes, Lanes), lambda _context, builder, _, arguments: _larger(builder, *arguments)


@intrinsic
def where_positive(_typing: Any, tested: Any, values: Any) -> Any:
    """`values` in the lanes where `tested` is above zero, and zero in the others."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zeros = _all(_FLOATS, 0)
        return builder.select(builder.fcmp_ordered(">", arguments[0], zeros), arguments[1], zeros)

    return Lanes(Lanes, Lanes), generate


@intrinsic
def masked(_typing: Any, values: Any, count: Any) -> Any:
    """The first `count` values, and minus infinity in the other lanes."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kept = builder.icmp_signed("<", _LANE_NUMBERS, _as_integers(context, builder, arguments[1], count))
        return builder.select(kept, arguments[0], _all(_FLOATS, -math.inf))

    return Lanes(Lanes, count), generate


@intrinsic
def exp(_typing: Any, values: Any) -> Any:
    """For values up to 0: 2^n * 2^f, with n whole and 2^f from its Taylor series. Below -60 it is 0."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        power = builder.fmul(arguments[0], _all(_FLOATS, 1 / math.log(2)))
        # Adding 1.5 * 2^23 rounds to a whole number and leaves it in the lowest bits.
        shifted = builder.fadd(power, _all(_FLOATS, 1.5 * 2**23))
        fraction = builder.fsub(power, builder.fsub(shifted, _all(_FLOATS, 1.5 * 2**23)))
        series = _all(_FLOATS, math.log(2) ** 6 / math.factorial(6))
        for degree in reversed(range(6)):
            coefficient = _all(_FLOATS, math.log(2) ** degree / math.factorial(degree))
            series = builder.fadd(builder.fmul(series, fraction, flags=_FUSABLE), coefficient, flags=_FUSABLE)
        exponent = builder.shl(builder.bitcast(shifted, _INTEGERS), _all(_INTEGERS, 23))
        result = builder.bitcast(builder.add(builder.bitcast(series, _INTEGERS), exponent), _FLOATS)
        result = builder.select(builder.fcmp_unordered("uno", power, power), power, result)  # NaN stays NaN.
        return builder.select(builder.fcmp_ordered("<", arguments[0], _all(_FLOATS, -60)), _all(_FLOATS, 0), result)

    return Lanes(Lanes), generate


@intrinsic
def coin_flips(_typing: Any, counter: Any, chance_of_zero: Any) -> Any:
    """Zeros and ones that depend only on `counter` plus the lane's number, through MurmurHash3's finaliser."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits = builder.add(_as_integers(context, builder, arguments[0], counter), _LANE_NUMBERS)
        for shift, multiplier in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
            bits = builder.xor(bits, builder.lshr(bits, _all(_INTEGERS, shift)))
            bits = builder.mul(bits, _all(_INTEGERS, multiplier))
        uniform = builder.sitofp(builder.lshr(bits, _all(_INTEGERS, 8)), _FLOATS)
        threshold = builder.fmul(_as_lanes(context, builder, arguments[1], chance_of_zero), _all(_FLOATS, 2**24))
        return builder.select(builder.fcmp_ordered("<", uniform, threshold), _all(_FLOATS, 0), _all(_FLOATS, 1))

    return Lanes(counter, chance_of_zero), generate

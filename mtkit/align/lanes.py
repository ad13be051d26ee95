"""Sixteen float32 numbers as one value inside kernels.

A sentence is too short for LLVM's loop vectoriser, whose set-up costs more than the loop. These operations map
straight to the CPU's vector instructions, of whatever width, and add in the same order on every CPU.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

Lanes = Any  # for annotations: only Numba knows the type

intrinsic: Any = extending.intrinsic  # Its own annotation counts the typing context as a caller's argument.

LANES = 16
_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = LanesType()
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned_empty(size: int) -> np.ndarray:
    """A float32 array in which no load from a multiple of LANES straddles two cache lines."""
    spare = np.empty(size + LANES, np.float32)
    start = -spare.ctypes.data // spare.itemsize % LANES
    return spare[start : start + size]


@intrinsic
def load(_typing: Any, array: Any, start: Any) -> Any:
    """`array[start : start + LANES]` of a flat float32 array, unchecked."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _lanes(array, types.int64), generate


@intrinsic
def store(_typing: Any, array: Any, start: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.int64, _lanes), generate


@intrinsic
def load_some(_typing: Any, array: Any, start: Any, count: Any) -> Any:
    """Like `load`, but reads at most `count` numbers and fills up with zeros."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address, mask = _address(context, builder, array, *values[:2]), _first_lanes(builder, values[2])
        return _call(builder, "masked.load", _VECTOR, [address, _INDEX(4), mask, _VECTOR(None)], ".p0")

    return _lanes(array, types.int64, types.int32), generate


@intrinsic
def store_some(_typing: Any, array: Any, start: Any, count: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        address, mask = _address(context, builder, array, *values[:2]), _first_lanes(builder, values[2])
        _call(builder, "masked.store", ir.VoidType(), [values[3], address, _INDEX(4), mask], ".p0")

    return types.none(array, types.int64, types.int32, _lanes), generate


@intrinsic
def splat(_typing: Any, number: Any) -> Any:
    """The same number in every lane."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _repeated(builder, values[0])

    return _lanes(types.float32), generate


@intrinsic
def multiply_add(_typing: Any, left: Any, right: Any, addend: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _call(builder, "fmuladd", _VECTOR, values)

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def minimum(_typing: Any, left: Any, right: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *values), *values)

    return _lanes(_lanes, _lanes), generate


@intrinsic
def total(_typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        sums, distance = values[0], LANES // 2
        while distance:
            sums = builder.fadd(sums, _shuffled(builder, sums, [lane ^ distance for lane in range(LANES)]))
            distance //= 2
        return builder.extract_element(sums, _INDEX(0))

    return types.float32(_lanes), generate


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    if array_type.dtype != types.float32 or array_type.layout != "C":
        raise TypeError(f"lanes need a contiguous float32 array, not {array_type}")
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: Any, suffix: str = "") -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32{suffix}")
    return builder.call(function, arguments)


def _first_lanes(builder: Any, count: Any) -> Any:
    return builder.icmp_signed("<", ir.VectorType(_INDEX, LANES)(list(range(LANES))), _repeated(builder, count))


def _repeated(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, LANES)(None), number, _INDEX(0))
    return _shuffled(builder, first, [0] * LANES)


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, LANES)(order))


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    type_callable(symbol)(lambda _context: lambda left, right: _lanes if left == right == _lanes else None)

    @lower_builtin(symbol, LanesType, LanesType)
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

"""Sixteen float32 numbers as one value inside kernels.

A sentence is too short for LLVM's loop vectoriser, whose set-up costs more than the loop. These operations map
straight to the CPU's vector instructions, of whatever width, and add in the same order on every CPU.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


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
def splat(_typing: Any, number: Any) -> Any:
    """The same number in every lane."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), values[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def multiply_add(_typing: Any, left: Any, right: Any, addend: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32"), values)

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def total(_typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        sums, distance = values[0], LANES // 2
        while distance:
            sums = builder.fadd(sums, _shuffled(builder, sums, [lane ^ distance for lane in range(LANES)]))
            distance //= 2
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_lanes), generate


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    if array_type.dtype != types.float32 or array_type.layout != "C":
        raise TypeError(f"lanes need a contiguous float32 array, not {array_type}")
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), LANES)(order))


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    type_callable(symbol)(lambda _context: lambda left, right: _lanes if left == right == _lanes else None)
    lower_builtin(symbol, _Lanes, _Lanes)(lambda _context, builder, _types, pair: getattr(builder, instruction)(*pair))


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

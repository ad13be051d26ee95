"""The innermost loop of a matrix product: a tile of sums that stays in registers (Goto and van de Geijn 2008).

It is written as LLVM instructions, since its size and its 8-bit operations depend on the CPU. Each sum is taken in the
same order wherever its row lies, so a sentence's result does not depend on its batch.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types

from mtkit.arrays.kernel_sources import target_cpu
from mtkit.arrays.lanes import FLOATS, INTEGERS, LANES, LANES_TYPE, constant, intrinsic
from mtkit.arrays.numba_internals import array_fields, counted_loop, variable
from mtkit.neural.compiled.layout import (
    BIAS,
    EXTRA,
    LOWEST,
    SCALE,
    SPACING,
    STRIP,
    SUM,
    TILE_ROWS,
    has_8_bit_products,
)

_CPU = target_cpu()
# The floats in a register, and the registers in a row of the tile. AVX has 16 registers; AVX-512 and ARM have 32.
_LANES, _VECTORS = (16, 4) if _CPU.has("avx512bw") else (8, 2) if _CPU.has("avx") else (4, 4)
TILE_STRIPS = _LANES * _VECTORS // STRIP
_INDEX, _INT32 = ir.IntType(64), ir.IntType(32)
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), _LANES), ir.VectorType(_INT32, _LANES)
_SHORTS, _BYTES = ir.VectorType(ir.IntType(16), 2 * _LANES), ir.VectorType(ir.IntType(8), 4 * _LANES)
_PLACES = list(product(range(TILE_ROWS), range(_VECTORS)))


class _Tile:
    """Emits outputs[row:, column:] = inputs[row:] @ weights[strip:] + bias, for TILE_ROWS rows and TILE_STRIPS strips.

    Meanwhile it brings the strip `ahead` into the cache. It `adds` to what the outputs hold, or `rectifies`, if asked.
    """

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self._builder = builder
        inputs, weights, outputs = (array_fields(context, builder, signature.args[n], values[n]) for n in range(3))
        row, strip, column, ahead, self._adds, self._rectifies = values[3:]
        words = builder.extract_value(weights.shape, 1)
        self._depth, strip_size = builder.sub(words, _INDEX(EXTRA)), builder.mul(words, _INDEX(STRIP))
        self._inputs = self._rows(inputs.data, row, builder.extract_value(inputs.shape, 1), TILE_ROWS)
        first_output, output_width = builder.gep(outputs.data, [column]), builder.extract_value(outputs.shape, 1)
        self._outputs = self._rows(first_output, row, output_width, TILE_ROWS)
        self._strips = self._rows(weights.data, strip, strip_size, TILE_STRIPS)
        [self._ahead] = self._rows(weights.data, ahead, strip_size, 1)

    def in_floats(self) -> None:
        self._store_with_bias(self._sums(_FLOATS, self._multiply_add))

    def in_halves(self) -> None:
        """A word of the weights holds two bfloat16 numbers, each of which is the upper half of a float32."""
        self._store_with_bias(self._sums(_FLOATS, self._multiply_add, (self._first_half, self._second_half)))

    def in_8_bits(self) -> None:
        """sum of w * (lowest + level * spacing) = lowest * (sum of w) + spacing * (sum of w * level)"""
        builder, sums, results = self._builder, self._sums(_INTEGERS, self._add_products_of_bytes), {}
        for row, vector in _PLACES:
            spacing, lowest = (self._input(row, builder.add(self._depth, _INDEX(word))) for word in (SPACING, LOWEST))
            bias, scale, total = (self._extra(word)[vector] for word in (BIAS, SCALE, SUM))
            scaled = builder.fmul(builder.sitofp(sums[row, vector], _FLOATS), scale)
            results[row, vector] = self._multiply_add(spacing, scaled, self._multiply_add(lowest, total, bias))
        self._store(results)

    def _sums(
        self, kind: Any, add_product: Any, parts: Sequence[Callable[[Any], Any]] = (lambda word: word,)
    ) -> dict[tuple[int, int], Any]:
        """Each of the `parts` of a word of the weights meets one word of the inputs."""
        builder = self._builder
        sums = {place: variable(builder, kind(None)) for place in _PLACES}
        with counted_loop(builder, self._depth) as loop:
            self._prefetch(builder.gep(self._ahead, [builder.mul(loop.index, _INDEX(STRIP))]))
            for number, part in enumerate(parts):
                weights = list(map(part, self._weights(loop.index)))
                word = builder.add(builder.mul(loop.index, _INDEX(len(parts))), _INDEX(number))
                for row in range(TILE_ROWS):
                    value = self._input(row, word)
                    for vector, weight in enumerate(weights):
                        builder.store(add_product(value, weight, builder.load(sums[row, vector])), sums[row, vector])
        return {place: builder.load(total) for place, total in sums.items()}

    def _first_half(self, words: Any) -> Any:
        return self._on_bits(self._builder.shl, words, 16)

    def _second_half(self, words: Any) -> Any:
        return self._on_bits(self._builder.and_, words, -1 << 16)

    def _on_bits(self, operation: Any, words: Any, operand: int) -> Any:
        builder = self._builder
        return builder.bitcast(operation(builder.bitcast(words, _INTEGERS), _INTEGERS([operand] * _LANES)), _FLOATS)

    def _multiply_add(self, left: Any, right: Any, addend: Any) -> Any:
        return self._call(f"fmuladd.v{_LANES}f32", _FLOATS, left, right, addend)

    def _add_products_of_bytes(self, levels: Any, weights: Any, sums: Any) -> Any:
        """Four to each lane. Without VNNI, pairs pass through 16 bits, which `packing.quantized` makes room for."""
        builder, is_wide = self._builder, _LANES == 16
        if _CPU.has("avx512vnni" if is_wide else "avxvnni"):
            factors = (builder.bitcast(each, _INTEGERS) for each in (levels, weights))
            return self._call(f"x86.avx512.vpdpbusd.{32 * _LANES}", _INTEGERS, sums, *factors)
        names = ("avx512.pmaddubs.w.512", "avx512.pmaddw.d.512") if is_wide else ("avx2.pmadd.ub.sw", "avx2.pmadd.wd")
        pairs = self._call(f"x86.{names[0]}", _SHORTS, *(builder.bitcast(each, _BYTES) for each in (levels, weights)))
        return builder.add(sums, self._call(f"x86.{names[1]}", _INTEGERS, pairs, _SHORTS([1] * _SHORTS.count)))

    def _store_with_bias(self, sums: dict[tuple[int, int], Any]) -> None:
        biases = self._extra(BIAS)
        self._store({(row, vector): self._builder.fadd(sums[row, vector], biases[vector]) for row, vector in _PLACES})

    def _store(self, results: dict[tuple[int, int], Any]) -> None:
        builder, zeros = self._builder, _FLOATS(None)
        floor = builder.select(builder.icmp_signed("!=", self._rectifies, _INDEX(0)), zeros,
                               _FLOATS([float("-inf")] * _LANES))
        with builder.if_else(builder.icmp_signed("!=", self._adds, _INDEX(0))) as branches:
            for branch, adds in zip(branches, (True, False), strict=True):
                with branch:
                    for (row, vector), result in results.items():
                        address = self._vector_at(self._outputs[row], _INDEX(vector * _LANES))
                        if adds:
                            result = builder.fadd(result, builder.load(address, align=4))
                        else:  # In this order, NaN stays NaN.
                            result = builder.select(builder.fcmp_ordered(">", floor, result), floor, result)
                        builder.store(result, address, align=4)

    def _rows(self, start: Any, first: Any, size: Any, count: int) -> list[Any]:
        builder = self._builder
        return [builder.gep(start, [builder.mul(builder.add(first, _INDEX(n)), size)]) for n in range(count)]

    def _input(self, row: int, word: Any) -> Any:
        """In every lane."""
        builder = self._builder
        value = builder.load(builder.gep(self._inputs[row], [word]))
        first = builder.insert_element(_FLOATS(ir.Undefined), value, _INT32(0))
        return builder.shuffle_vector(first, first, _INTEGERS(None))

    def _weights(self, word: Any) -> list[Any]:
        builder = self._builder
        offsets = [builder.add(builder.mul(word, _INDEX(STRIP)), _INDEX(lane)) for lane in range(0, STRIP, _LANES)]
        return [builder.load(self._vector_at(strip, offset), align=4) for strip in self._strips for offset in offsets]

    def _extra(self, word: int) -> list[Any]:
        return self._weights(self._builder.add(self._depth, _INDEX(word)))

    def _vector_at(self, start: Any, offset: Any) -> Any:
        return self._builder.bitcast(self._builder.gep(start, [offset]), _FLOATS.as_pointer())

    def _prefetch(self, address: Any) -> None:
        reading, second_level, data = map(_INT32, (0, 2, 1))
        address = self._builder.bitcast(address, ir.IntType(8).as_pointer())
        self._call("prefetch.p0", ir.VoidType(), address, reading, second_level, data)

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self._builder.call(self._builder.module.declare_intrinsic(f"llvm.{name}", fnty=kind), arguments)


def _tile_intrinsic(emit: Any) -> Any:
    def tile(
        _typing: Any, inputs: Any, weights: Any, outputs: Any, row: Any, strip: Any, column: Any, ahead: Any,
        adds: Any, rectifies: Any,
    ) -> Any:
        return types.void(inputs, weights, outputs, *[types.int64] * 6), lambda *parts: emit(_Tile(*parts))

    return intrinsic(tile)


tile_in_floats = _tile_intrinsic(_Tile.in_floats)
tile_in_halves = _tile_intrinsic(_Tile.in_halves)
# A CPU without the instructions is never given 8-bit weights.
tile_in_8_bits = _tile_intrinsic(_Tile.in_8_bits if has_8_bit_products() else lambda _tile: None)


@intrinsic
def store_levels(_typing: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """Round values from 0 to 255, and store them as the bytes of a row from byte `column` on."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        fields, levels = array_fields(context, builder, matrix, arguments[0]), ir.VectorType(ir.IntType(8), LANES)
        start = builder.gep(fields.data, [builder.mul(arguments[1], builder.extract_value(fields.shape, 1))])
        address = builder.gep(builder.bitcast(start, ir.IntType(8).as_pointer()), [arguments[2]])
        # Adding 2^23 rounds to a whole number and leaves it in the lowest bits.
        rounded = builder.bitcast(builder.fadd(arguments[3], constant(FLOATS, 2**23)), INTEGERS)
        builder.store(builder.trunc(rounded, levels), builder.bitcast(address, levels.as_pointer()), align=1)

    return types.void(matrix, types.intp, types.intp, LANES_TYPE), generate

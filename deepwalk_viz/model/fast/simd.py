"""Explicit float32 vectors for Numba, whose own vectoriser will not keep a tile in registers.

These are LLVM's generic vector types, so the same source compiles for any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCPUCodegen
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_FEATURES = JITCPUCodegen("features").magic_tuple()[2]  # the processor's, or NUMBA_CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8  # floats in a register
REGISTERS = 8  # held at once; with their operands they fit AVX2's 16

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)
_TRANSPOSE = (  # each step halves the number of vectors, by shuffles that are one instruction each
    ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    ([0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
    ([0, 1, 2, 3, 12, 13, 14, 15], [4, 5, 6, 7, 8, 9, 10, 11]),
)


class _Vector(types.Type):
    pass


vector = _Vector("vector")
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _instruction(result: types.Type) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that emits LLVM callable from a kernel, with any arguments."""

    def declare(emit: Callable[..., Any]) -> Any:
        def typer(_context: Any, *kinds: Any) -> Any:
            def lower(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
                values = cgutils.unpack_tuple(builder, packed[0], len(kinds))
                operands = (
                    _Operand(context, builder, *pair) for pair in zip(kinds, values, strict=True)
                )
                value = emit(builder, *operands)
                return context.get_dummy_value() if result is types.void else value

            return result(types.StarArgTuple.from_types(kinds)), lower

        typer.__name__ = emit.__name__
        return intrinsic(typer)

    return declare


class _Operand:
    """An argument of an instruction, read as whatever the instruction needs."""

    def __init__(self, context: Any, builder: Any, kind: types.Type, value: Any) -> None:
        self.context, self.builder, self.kind, self.value = context, builder, kind, value

    def cast(self, kind: types.Type) -> Any:
        return self.context.cast(self.builder, self.value, self.kind, kind)

    def floats(self) -> Any:
        """A vector as it is, or a number in every lane."""
        if self.kind is vector:
            return self.value
        first = self.builder.insert_element(_FLOATS(None), self.cast(types.float32), _INT(0))
        return _shuffle(self.builder, first, first, [0] * LANES)

    def at(self, index: "_Operand", lanes: int = LANES) -> Any:
        """The address of `lanes` floats in a flat array, checked under NUMBA_BOUNDSCHECK."""
        array = self.context.make_array(self.kind)(self.context, self.builder, self.value)
        first = index.cast(types.intp)
        if self.context.enable_boundscheck:
            for lane in (first, self.builder.add(first, first.type(lanes - 1))):
                cgutils.do_boundscheck(self.context, self.builder, lane, array.nitems)
        pointer = ir.VectorType(ir.FloatType(), lanes).as_pointer()
        return self.builder.bitcast(self.builder.gep(array.data, [first]), pointer)


def _shuffle(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT, len(lanes))(list(lanes)))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


@_instruction(vector)
def splat(builder: Any, number: _Operand) -> Any:
    return number.floats()


@_instruction(vector)
def load(builder: Any, array: _Operand, index: _Operand) -> Any:
    return builder.load(array.at(index), align=4)


@_instruction(vector)
def load_four(builder: Any, array: _Operand, index: _Operand) -> Any:
    """Four floats, repeated across the lanes."""
    four = builder.load(array.at(index, 4), align=4)
    return _shuffle(builder, four, four, [lane % 4 for lane in range(LANES)])


@_instruction(types.void)
def store(builder: Any, array: _Operand, index: _Operand, value: _Operand) -> None:
    builder.store(value.floats(), array.at(index), align=4)


@_instruction(types.void)
def prefetch(builder: Any, array: _Operand, index: _Operand) -> None:
    address = builder.bitcast(array.at(index, 1), cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))


@_instruction(vector)
def fma(builder: Any, a: _Operand, b: _Operand, c: _Operand) -> Any:
    """a * b + c"""
    return _call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, a.floats(), b.floats(), c.floats())


@_instruction(vector)
def where_less(builder: Any, a: _Operand, b: _Operand, value: _Operand) -> Any:
    """`value` in the lanes where a < b, and zero in the others."""
    less = builder.fcmp_ordered("<", a.floats(), b.floats())
    return builder.select(less, value.floats(), _FLOATS(None))


@_instruction(types.float32)
def total(builder: Any, value: _Operand) -> Any:
    """The sum of the lanes."""
    zero = ir.FloatType()(0)
    return _call(builder, f"llvm.vector.reduce.fadd.v{LANES}f32", zero.type, zero, value.value)


@_instruction(types.CPointer(vector))
def registers(builder: Any) -> Any:
    """Eight zero vectors. LLVM unrolls loops over them and keeps each in a register."""
    zeros = cgutils.alloca_once_value(builder, ir.ArrayType(_FLOATS, REGISTERS)(None))
    return builder.bitcast(zeros, _FLOATS.as_pointer())


@_instruction(vector)
def totals(builder: Any, held: _Operand) -> Any:
    """A vector whose lane i is the sum over register i, found for all eight together."""
    parts = [builder.load(builder.gep(held.value, [_INT(i)])) for i in range(REGISTERS)]
    if LANES == 16:
        halves = range(8), range(8, 16)
        parts = [builder.fadd(*(_shuffle(builder, p, p, half) for half in halves)) for p in parts]
    for sides in _TRANSPOSE:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [builder.fadd(*(_shuffle(builder, a, b, side) for side in sides)) for a, b in pairs]
    return _shuffle(builder, parts[0], parts[0], range(LANES))


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    """Let `symbol` take a vector on its left, and a vector or a number on its right."""
    type_callable(symbol)(lambda context: lambda a, b: vector if a is vector else None)

    @lower_builtin(symbol, vector, types.Any)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        right = _Operand(context, builder, signature.args[1], values[1])
        return getattr(builder, instruction)(values[0], right.floats())


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

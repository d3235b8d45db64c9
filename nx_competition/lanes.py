"""Vector arithmetic for kernels: 8 neighbouring float32, or 4 float64, as one value.

LLVM vectorizes a loop only when it is long and its arrays cannot overlap. The loop over the
classes on one edge is neither, so it uses these vectors, which compile on any processor. They take
+, -, * and / with each other and with numbers. Bounds are never checked.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from .runtime import inline, intrinsic

_INT = ir.IntType(32)
_INTS = ir.VectorType(_INT, 8)
_SHORTS = ir.VectorType(ir.IntType(16), 8)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        element = ir.FloatType() if dtype.bitwidth == 32 else ir.DoubleType()
        self.vector = ir.VectorType(element, 256 // dtype.bitwidth)
        super().__init__(f"lanes({dtype})")


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
_FLOATS = _Lanes(types.float32)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    """Return `value` as it is if it is a vector, or else in every lane."""
    if kind == lanes:
        return value
    number = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(lanes.vector(None), number, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, lanes.vector.count)(None))


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """Read the lanes that begin `offset` items into a C-ordered array.

    A uint16 array is read as floats from 0 to 65,535.
    """
    short = array.dtype == types.uint16
    lanes = _FLOATS if short else _Lanes(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _SHORTS if short else lanes.vector
        address = _address(context, builder, signature, values, vector)
        read = builder.load(address, align=2, typ=vector)
        return builder.uitofp(read, lanes.vector) if short else read

    return lanes(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write lanes where `load` would read them."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = values[2]
        if array.dtype == types.uint16:
            vector = builder.trunc(builder.fptosi(vector, _INTS), _SHORTS)
        builder.store(vector, _address(context, builder, signature, values, vector.type), align=2)

    return types.void(array, types.intp, value), generate


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """Return a float in every lane."""
    lanes = _Lanes(number)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], number, lanes)

    return lanes(number), generate


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _reduction(combine: Any) -> Any:
    """Return an intrinsic that combines the lanes of a vector in pairs, to one number."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        count = half = vector.type.count
        while half := half // 2:
            partners = ir.VectorType(_INT, count)([lane ^ half for lane in range(count)])
            vector = combine(builder, vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, _INT(0))

    return intrinsic(lambda _, lanes: (lanes.dtype(lanes), generate))


total = _reduction(ir.IRBuilder.fadd)
highest = _reduction(_larger)


def maximum(a: Any, b: Any) -> Any:
    """In a kernel, return the larger value in each lane."""


def _define(symbol: Any, combine: Any) -> None:
    def result(a: Any, b: Any) -> Any:
        return next((kind for kind in (a, b) if isinstance(kind, _Lanes)), None)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        vectors = (_spread(context, builder, *pair, signature.return_type) for pair in pairs)
        return combine(builder, *vectors)

    type_callable(symbol)(lambda context: result)
    for kinds in (_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes):
        lower_builtin(symbol, *kinds)(generate)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(maximum, _larger)


@intrinsic
def where_equal(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return `then` in the lanes where `a` and `b` have the same bits, and else `otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        a, b, then, otherwise = (_spread(context, builder, *pair, _FLOATS) for pair in pairs)
        same = builder.icmp_signed("==", builder.bitcast(a, _INTS), builder.bitcast(b, _INTS))
        return builder.select(same, then, otherwise)

    return _FLOATS(a, b, then, otherwise), generate


@intrinsic
def _split(_: Any, x: Any) -> Any:
    """Return the whole number k and the fraction f from √½ to √2 for which x = f 2^k."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], _INTS)
        root_half = int(np.float32(0.5**0.5).view(np.int32))
        power = builder.ashr(builder.sub(bits, _INTS([root_half] * 8)), _INTS([23] * 8))
        fraction = builder.sub(bits, builder.shl(power, _INTS([23] * 8)))
        parts = builder.sitofp(power, x.vector), builder.bitcast(fraction, x.vector)
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(x, 2)(x), generate


@intrinsic
def _power_of_two(_: Any, k: Any) -> Any:
    """Return 2^k for whole numbers k from -126 to 127."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        biased = builder.add(builder.fptosi(values[0], _INTS), _INTS([127] * 8))
        return builder.bitcast(builder.shl(biased, _INTS([23] * 8)), k.vector)

    return k(k), generate


@inline
def log(x: Any) -> Any:
    """Return ln x for positive float32 lanes, by the series of 2 artanh((f - 1) / (f + 1))."""
    power, fraction = _split(x)
    z = (fraction - 1) / (fraction + 1)
    square = z * z
    return power * 0.6931471805599453 + z * (2 + square * (2 / 3 + square * 0.4089))


@inline
def exp(x: Any) -> Any:
    """Return e^x for float32 lanes up to 0, and never less than e^-40."""
    x = maximum(x, -40)
    power = (x * 1.4426950408889634 + 3 * 2**22) - 3 * 2**22  # This rounds to a whole number.
    r = x - power * 0.6931471805599453
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120)))))
    return series * _power_of_two(power)

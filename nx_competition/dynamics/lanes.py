"""Vector arithmetic for kernels: `LANES` neighbouring floats as one value.

LLVM vectorizes a loop only when it is long and its arrays cannot overlap. The loop over the
classes on one edge is neither, so it uses these vectors, which compile on any processor.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

intrinsic: Any = extending.intrinsic  # callers leave out the first argument

LANES = 4
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INT = ir.IntType(32)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """Read the lanes that begin `offset` floats into a C-ordered array. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8, typ=_VECTOR)

    return _lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write lanes where `load` would read them."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring the cache line at `offset` closer, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, soon, data

    return types.void(array, types.intp), emit


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """Return `number` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _VECTOR(None)
        for lane in range(LANES):
            vector = builder.insert_element(vector, args[0], _INT(lane))
        return vector

    return _lanes(types.float64), emit


@intrinsic
def total(_: Any, value: Any) -> Any:
    """Return the sum of the lanes, added in pairs."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        terms = [builder.extract_element(args[0], _INT(lane)) for lane in range(LANES)]
        while half := len(terms) // 2:
            terms = list(map(builder.fadd, terms[:half], terms[half:]))
        return terms[0]

    return types.float64(_lanes), emit


def _define(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _lanes(a, b), lambda context, builder, _, args: getattr(builder, instruction)(*args)

    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")

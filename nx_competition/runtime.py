"""How kernels are compiled and runs are seeded."""

import random
import re
import sys
import zlib
from collections.abc import Callable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import extending

Seed: TypeAlias = (
    int | np.integer | np.random.Generator | np.random.RandomState | random.Random | None
)
F = TypeVar("F", bound=Callable[..., Any])

intrinsic: Any = extending.intrinsic  # Callers leave out an intrinsic's first argument.
U = np.uint64  # Numba checks signed indices for wrap-around, which slows the inner loops.


@cache
def _checksum(name: str) -> int:
    """Return a checksum of a module's source, and that of every module of ours that it imports."""
    module = sys.modules[name]
    source = Path(str(module.__file__)).read_bytes()
    checksum = zlib.crc32(source)
    for relative in re.findall(rb"^from (\.+\w[\w.]*) import", source, re.MULTILINE):
        imported = resolve_name(relative.decode(), module.__package__)
        checksum = zlib.crc32(_checksum(imported).to_bytes(4), checksum)
    return checksum


def compiled(**options: Any) -> Callable[[F], F]:
    """Compile with Numba, free of the GIL, and keep the machine code on disk if there is a place.

    Numba's cache sees only edits to a kernel's own file. It names its files after the function, so
    a checksum in that name keeps code from going stale when a helper changes.
    """
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)

    def decorate(function: F) -> F:
        function.__qualname__ += f"_{_checksum(function.__module__):x}"
        try:
            return cast(F, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # The install is read-only, and the user has no cache folder.
            return cast(F, numba.njit(**options)(function))

    return decorate


kernel = compiled(_nrt=False)  # It works in its caller's arrays, and allocates none.
allocating_kernel = compiled()


def inline(function: F) -> F:
    """Compile a helper into the kernels that call it."""
    options = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    return cast(F, extending.register_jitable(**options)(function))


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """In a kernel, ask for ``array.flat[position]`` to be brought into the cache. Never faults."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        offset = context.cast(builder, values[1], position, numba.uintp)
        address = builder.bitcast(builder.gep(data, [offset]), byte)
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # read, keep close, data

    return numba.void(array, position), generate


@inline
def scramble(seed: Any, number: Any) -> Any:
    """Return 32 random bits that depend on `seed` and `number` alone, as in SplitMix64."""
    bits = U(seed) + U(number) * U(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> U(30)) * U(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> U(27)) * U(0x94D049BB133111EB)
    return bits >> U(32)


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Return zeros that begin on a cache line, so that a row spans as few lines as it can."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    spare = np.zeros(size + 64, np.uint8)
    skip = -spare.ctypes.data % 64
    return spare[skip : skip + size].view(dtype).reshape(shape)


def generator(seed: Seed) -> np.random.Generator:
    """Return a NumPy generator for any kind of seed that NetworkX or scikit-learn accepts."""
    if not isinstance(seed, np.random.Generator) and callable(getattr(seed, "random", None)):
        seed = int(cast(ModuleType, seed).random() * 2**53)
    try:
        return np.random.default_rng(cast(Any, seed))
    except (TypeError, ValueError):
        raise ValueError(
            f"seed={seed!r} cannot seed a run. Pass a whole number from 0 up, a random "
            "generator, or None."
        ) from None

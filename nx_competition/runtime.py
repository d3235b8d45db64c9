"""How kernels are compiled, seeded and spread over threads."""

import os
import random
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import ModuleType
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

Seed: TypeAlias = (
    int | np.integer | np.random.Generator | np.random.RandomState | random.Random | None
)
F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


def compiled(**options: Any) -> Callable[[F], F]:
    """Compile with Numba, free of the GIL, and keep the machine code on disk if there is a place.

    Numba's cache misses edits to a callee in another file, so kernels that call each other share
    a module. Ctrl-C waits for a kernel to return: keep calls short and return scalars.
    """
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)

    def decorate(function: F) -> F:
        try:
            return cast(F, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # a read-only install, and no cache folder for the user
            return cast(F, numba.njit(**options)(function))

    return decorate


kernel = compiled()
inline = compiled(forceinline=True, _nrt=False)  # for small helpers that allocate nothing


@intrinsic
def _prefetch(_: Any, array: Any, position: Any) -> Any:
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


prefetch = cast(Callable[[np.ndarray, Any], None], _prefetch)


@inline
def draw(state: Any) -> tuple[Any, Any]:
    """In a kernel, advance a linear congruential generator. Return it and a number in [0, 1)."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64(state >> np.uint64(32)) * 2.0**-32


def generator(seed: Seed) -> np.random.Generator:
    """Return a NumPy generator for any kind of seed that NetworkX or scikit-learn accepts."""
    if isinstance(seed, random.Random | np.random.RandomState | ModuleType):
        seed = int(cast(Any, seed).random() * 2**53)
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(
            f"seed={seed!r} cannot seed a run. Pass a whole number from 0 up, a random "
            "generator, or None."
        ) from None


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="nx_competition")


if hasattr(os, "register_at_fork"):  # a child inherits the pool but not its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_threads(
    task: Callable[[T], Any], items: Iterable[T], *, worthwhile: bool = True
) -> list[Any]:
    """Return ``[task(item) for item in items]``, using up to ``NUMBA_NUM_THREADS`` threads.

    Tasks must not depend on each other's timing. Numba's own ``parallel=True`` is avoided: its
    thread pools abort under fork, or when two threads call in.
    """
    work = list(items)
    threads = min(len(work), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    if threads < 2 or not worthwhile:
        return [task(item) for item in work]
    results: list[Any] = [None] * len(work)
    queue = iter(list(enumerate(work)))

    def drain() -> None:
        for position, item in queue:
            results[position] = task(item)

    helpers = [_pool().submit(drain) for _ in range(threads - 1)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results

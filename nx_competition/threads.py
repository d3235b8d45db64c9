"""Work shared between threads, with an outcome that does not depend on their number.

Numba's own ``parallel=True`` is avoided: its pools abort under fork, or when two threads call in.
The threads here are Python's, around kernels that release the GIL.

A parallel kernel works in steps. A step is some tasks that read the same state and may run at
once, then one task that applies what they found. Any number of threads call the kernel, and each
takes the next task from a shared board. A thread that waits holds no task, so a busy machine slows
the work but cannot stall it.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

import numba
import numpy as np

from .runtime import inline, intrinsic

T = TypeVar("T")

# Places on the board. Those that threads write lie on cache lines of their own.
PARTS, END, ALLOWANCE, NEXT, DONE = 0, 1, 2, 16, 32
TASK_ARCS = 2048  # A smaller task is not worth a visit to the board.
THREADED_ARCS = 40_000  # On a smaller graph, waking a thread costs more than it saves.
MOST_PARTS = 256
ARCS_PER_CALL = 2_000_000  # A kernel returns after about this much work, to let Ctrl-C through.
PATIENCE = 50_000  # A waiting thread offers its core to others after this many looks at the board.

_limit: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    """Return the number of threads that the caller may use."""
    if limit := _limit.get():
        return limit
    if "distributed" in sys.modules:  # A Dask worker already runs a task on each of its cores.
        with suppress(ValueError):
            sys.modules["distributed"].get_worker()
            return 1
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def threads_for(n_jobs: Any) -> int:
    """Return the number of threads that `n_jobs` asks for. -1 is all, and -2 all but one."""
    if n_jobs is None:
        return thread_count()
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs={n_jobs!r} must be a number of threads, or None or -1 for all.")
    return int(n_jobs) if int(n_jobs) > 0 else max(thread_count() + 1 + int(n_jobs), 1)


@contextmanager
def limited_to(threads: int) -> Iterator[None]:
    """Use this many threads inside the block."""
    token = _limit.set(threads)
    try:
        yield
    finally:
        _limit.reset(token)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MOST_PARTS, thread_name_prefix="nx_competition")


if hasattr(os, "register_at_fork"):  # A child inherits the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _together(work: Callable[[], None], threads: int) -> None:
    """Call `work` here, and in up to `threads` - 1 helpers for as long as it lasts."""
    helpers = []
    with suppress(RuntimeError):  # No thread can start once the main one has ended.
        for _ in range(threads - 1):
            helpers.append(_pool().submit(work))
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()


def in_threads(
    task: Callable[[T], Any], items: Iterable[T], *, worthwhile: bool = True
) -> list[Any]:
    """Return ``[task(item) for item in items]``. Tasks must not depend on each other."""
    numbered = list(enumerate(items))
    results: list[Any] = [None] * len(numbered)
    queue = iter(numbered)

    def work() -> None:
        for position, item in queue:
            results[position] = task(item)

    _together(work, min(len(numbered), thread_count()) if worthwhile else 1)
    return results


def parts_for(arcs: int, steps: int = 1) -> int:
    """Return the number of tasks in each of `steps` that together read `arcs`."""
    if arcs < THREADED_ARCS:
        return 1
    return min(2 + 2 * (arcs // (2 * steps * TASK_ARCS)), MOST_PARTS)


def run_steps(
    kernel: Callable[..., Any],
    steps: int,
    parts: int,
    step_arcs: int,
    arguments: tuple[Any, ...],
    scratch: Callable[[], tuple[Any, ...]] = tuple,
) -> None:
    """Call ``kernel(board, *arguments, *scratch())`` until its steps are done.

    Each step has `parts` tasks that together read about `step_arcs`. Each thread has its own
    scratch arrays.
    """
    board = np.zeros(DONE + 16, np.int64)
    board[PARTS] = parts
    board[END] = steps * (parts + 1)
    board[ALLOWANCE] = 1 + ARCS_PER_CALL * (parts + 1) // (step_arcs + 1)

    def work() -> None:
        own = scratch()
        try:
            kernel(board, *arguments, *own)
            while board[NEXT] < board[END]:
                time.sleep(0)
                kernel(board, *arguments, *own)
        except BaseException:
            board[END] = 0
            raise

    if parts == 1:
        work()
    else:
        _together(work, min(parts, thread_count()))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(data, [values[1]])


@intrinsic
def _read(_: Any, board: Any, place: Any) -> Any:
    """Read a place on the board, and see all that its last writer did before."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, values), "acquire", 8)

    return numba.int64(board, numba.intp), generate


@intrinsic
def _advance(_: Any, board: Any, place: Any, seen: Any) -> Any:
    """Add 1 to a place on the board if it still holds `seen`, and say whether it did."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        following = builder.add(values[2], values[2].type(1))
        outcome = builder.cmpxchg(address, values[2], following, "seq_cst")
        return builder.extract_value(outcome, 1)

    return numba.boolean(board, numba.intp, numba.int64), generate


@inline
def next_task(board: np.ndarray, taken: int) -> tuple[int, int]:
    """In a kernel that has done `taken` tasks, finish the last and take one: a step and a part.

    Part ``board[PARTS]`` applies the step. A negative step means that the kernel should return.
    """
    while taken and not _advance(board, DONE, _read(board, DONE)):
        pass
    for _ in range(PATIENCE if taken < board[ALLOWANCE] else 0):
        done = _read(board, DONE)
        task = _read(board, NEXT)
        if task >= _read(board, END):
            break
        step, part = divmod(task, board[PARTS] + 1)
        needed = task if part == board[PARTS] else task - part
        if done >= needed and _advance(board, NEXT, task):
            return step, part
    return -1, 0


@inline
def stop(board: np.ndarray) -> None:
    """In the task that applies a step, make that step the last."""
    board[END] = 0


@inline
def share_of(board: np.ndarray, part: int, size: int) -> tuple[int, int]:
    """Return the part of ``range(size)`` that falls to a task. The applying task gets none."""
    return min(part * size // board[PARTS], size), min((part + 1) * size // board[PARTS], size)

"""Threads change no answer and respect their limits, and compiled code is never stale."""

import json
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType

import joblib
import numba
import numpy as np
import pytest
import scipy.sparse as sp
from support import large_planted

import nx_competition as nxc
from nx_competition import runtime, threads
from nx_competition.threads import PARTS, next_task, share_of, stop

PACKAGE = Path(nxc.__file__).parent


@cache
def matrix(kind="faint"):
    """Return a graph that is large enough for threads. All but the clear one need the flows."""
    plain, truth = large_planted(3000, 100, 0.2 if kind == "clear" else 0.65)
    assert plain.nnz > threads.THREADED_ARCS
    if kind in ("clear", "faint"):
        return plain
    half, rng = sp.triu(plain).tocoo(), np.random.default_rng(0)
    half.data = rng.lognormal(size=half.nnz)
    if kind == "signed":
        half.data[(truth[half.row] != truth[half.col]) & (rng.random(half.nnz) < 0.2)] *= -1
    return sp.csr_array(half if kind == "directed" else half + half.T)


def labels(kind="faint", seed=0, **options):
    return nxc.compete(matrix(kind), seed=seed, directed=kind == "directed", **options).labels


@pytest.fixture
def teams(monkeypatch):
    """Record the number of threads that each piece of shared work is offered to."""
    sizes, together = [], threads._together

    def recording(work, count):
        sizes.append(count)
        together(work, count)

    monkeypatch.setattr(threads, "_together", recording)
    return sizes


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("clear", {}),
        ("faint", {}),
        ("faint", {"method": "particle_competition"}),
        ("clear", {"k": 7}),
        ("faint", {"resolution": 1}),
        ("directed", {"effort": "fast"}),
        ("signed", {"effort": "fast"}),
    ],
    ids=str,
)
def test_a_seed_has_one_answer_on_any_number_of_threads(kind, options, teams):
    alone = labels(kind, n_jobs=1, **options)
    assert max(teams) == 1
    for n_jobs in 2, 5:
        np.testing.assert_array_equal(labels(kind, n_jobs=n_jobs, **options), alone)
        assert 1 < max(teams) <= n_jobs


def test_a_consensus_has_one_answer_and_shares_its_threads_between_the_runs(monkeypatch):
    module, allowed = import_module("nx_competition.detection.consensus"), []
    run = module.run
    monkeypatch.setattr(module, "run", lambda *x: allowed.append(threads.thread_count()) or run(*x))
    alone, *shared = (labels(runs=2, effort="fast", n_jobs=n_jobs) for n_jobs in (1, 2, 5))
    np.testing.assert_array_equal(shared, [alone, alone])
    assert allowed == [1, 1, 1, 1, 2, 2]


def test_a_small_graph_wakes_no_thread(teams):
    nxc.compete(large_planted(400, 50, 0.3)[0], seed=0, n_jobs=5)
    assert max(teams, default=1) == 1


def helpers_alive():
    return sum(thread.name.startswith("nx_competition") for thread in threading.enumerate())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_starts_threads_of_its_own():
    expected = labels("clear", n_jobs=3)
    assert helpers_alive()
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(
        target=lambda: sender.send((labels("clear", n_jobs=3), helpers_alive())), daemon=True
    )
    child.start()
    sender.close()
    assert receiver.poll(120)
    found, helpers = receiver.recv()
    child.join(120)
    np.testing.assert_array_equal(found, expected)
    assert helpers
    assert child.exitcode == 0


def test_callers_in_several_threads_may_share_a_graph_and_the_helpers():
    graph, start = nxc.CompetitionGraph(matrix()), threading.Barrier(3, timeout=120)

    def find(seed, n_jobs):
        return nxc.compete(graph, effort="fast", seed=seed, n_jobs=n_jobs).labels

    def find_at_once(seed):
        start.wait()
        return find(seed, n_jobs=2 + seed)

    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(find_at_once, range(3)))
    np.testing.assert_array_equal(found, [find(seed, n_jobs=1) for seed in range(3)])


def test_a_joblib_worker_keeps_to_its_share_of_the_cores(monkeypatch):
    def work(graph):
        found = nxc.compete(graph, seed=0).labels
        return found, threads.thread_count(), [thread.name for thread in threading.enumerate()]

    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)  # Joblib would pass it on.
    workers = 2
    share = max(joblib.cpu_count() // workers, 1)
    outcomes = joblib.Parallel(workers)([joblib.delayed(work)(matrix("clear"))])
    [(found, allowed, names)] = outcomes
    np.testing.assert_array_equal(found, labels("clear"))
    assert allowed == share
    assert share > 1 or not any(name.startswith("nx_competition") for name in names)


@pytest.mark.parametrize(("n_jobs", "count"), [(None, 6), (-1, 6), (-2, 5), (-9, 1), (8, 8)])
def test_n_jobs_counts_as_in_joblib(n_jobs, count, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 6)
    assert threads.threads_for(n_jobs) == count


@pytest.mark.parametrize("n_jobs", [0, 1.5, True, "all"])
def test_a_bad_n_jobs_names_the_remedy(n_jobs):
    with pytest.raises(ValueError, match="None or -1 for all"):
        labels(n_jobs=n_jobs)


def test_a_limit_holds_only_in_its_own_thread_and_block():
    usual = threads.thread_count()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()  # Start the thread now, so that it inherits no context.
        with threads.limited_to(usual + 3):
            assert threads.thread_count() == usual + 3
            assert pool.submit(threads.thread_count).result() == usual
    assert threads.thread_count() == usual


def test_tasks_in_threads_return_in_order_and_raise_in_the_caller():
    with threads.limited_to(4):
        assert threads.in_threads(str, range(500)) == [str(x) for x in range(500)]
        with pytest.raises(ZeroDivisionError):
            threads.in_threads(lambda x: 1 / x, range(-250, 250))


@numba.njit(nogil=True)
def add_left_neighbors(board, state, staged, last):
    """In each step, every cell adds the one before it. A step that starts early spoils the sums."""
    taken = 0
    while True:
        step, part = next_task(board, taken)
        if step < 0:
            return
        taken += 1
        first, end = share_of(board, part, len(state))
        for i in range(first, end):
            staged[i] = state[i] + state[i - 1]
        if part == board[PARTS]:
            for i in range(len(state)):
                state[i] = staged[i]
            if step == last:
                stop(board)


@pytest.mark.parametrize("step_arcs", [1, threads.ARCS_PER_CALL], ids=["one call", "many calls"])
@pytest.mark.parametrize("last", [17, 99], ids=["stopped", "to the end"])
@pytest.mark.parametrize(("count", "parts"), [(1, 1), (1, 7), (5, 7)])
def test_each_step_sees_all_of_the_step_before(count, parts, last, step_arcs):
    expected = np.random.default_rng(0).integers(1000, size=5003)
    state = expected.copy()
    with threads.limited_to(count):
        arguments = state, np.zeros_like(state), last
        threads.run_steps(add_left_neighbors, 40, parts, step_arcs, arguments)
    for _ in range(min(last + 1, 40)):
        expected = expected + np.roll(expected, 1)
    np.testing.assert_array_equal(state, expected)


def run_beside(folder, code):
    """Run `code` with the copy of the package in `folder`, and return what it prints as JSON."""
    variables = {"PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-B", "-c", code]
    return json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | variables))


PROBE = """
from .lanes import exp, repeat, total
from .runtime import kernel, scramble

@kernel
def probe(x):
    return scramble(1, 2), total(exp(repeat(x)))
"""
CALL_PROBE = """
import json, numpy as np
from nx_competition.probe import probe
print(json.dumps([*probe(np.float32(-50)), len(probe.stats.cache_hits)]))
"""


def test_a_cached_kernel_is_reused_until_a_helper_in_another_file_changes(tmp_path):
    copy = tmp_path / "nx_competition"
    copy.mkdir()
    for name in "runtime.py", "lanes.py":
        shutil.copy(PACKAGE / name, copy)
    (copy / "__init__.py").touch()
    (copy / "probe.py").write_text(PROBE)

    def edit(name, old, new):
        source = (copy / name).read_text("utf-8")
        assert old in source
        (copy / name).write_text(source.replace(old, new), "utf-8")

    bits, floor, _ = run_beside(tmp_path, CALL_PROBE)
    assert run_beside(tmp_path, CALL_PROBE) == [bits, floor, 1]
    edit("runtime.py", "return bits >> U(32)", "return bits >> U(33)")
    assert run_beside(tmp_path, CALL_PROBE) == [bits // 2, floor, 0]
    edit("lanes.py", "maximum(x, -40)", "maximum(x, -39)")
    assert run_beside(tmp_path, CALL_PROBE)[1] / floor == pytest.approx(np.e, rel=1e-4)


def test_the_cache_key_of_every_kernel_covers_the_files_of_all_it_calls(monkeypatch):
    read, read_bytes = set(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.add(path) or read_bytes(path))
    kernels = {
        value.py_func
        for path in PACKAGE.rglob("*.py")
        if re.search(r"^@\w*kernel", path.read_text("utf-8"), re.MULTILINE)
        for value in vars(import_module(module_name(path))).values()
        if numba.extending.is_jitted(value)
    }
    assert len(kernels) > 20
    for function in kernels:
        read.clear()
        runtime._checksum.cache_clear()
        assert function.__qualname__.endswith(f"_{runtime._checksum(function.__module__):x}")
        assert files_behind(function) <= read, function


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def files_behind(function):
    """Return the files of `function`, and of every helper or module of ours that it reaches."""
    files = {Path(function.__code__.co_filename)}
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        value = getattr(value, "py_func", getattr(value, "__wrapped__", value))
        if isinstance(value, ModuleType) and value.__name__.startswith("nx_competition"):
            files.add(Path(value.__file__))
        elif isinstance(value, FunctionType) and value.__module__.startswith("nx_competition"):
            files |= files_behind(value) if value is not function else set()
    return files

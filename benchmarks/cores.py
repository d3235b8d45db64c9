"""Project the gain from more threads than this machine has. Rewrites a table of docs/speed.md.

    python benchmarks/cores.py [--edges 10000000]

On one thread, it times every parallel task and all the serial work between them. It then deals
each step's tasks to the first free thread, as a run does. Contention for memory is left out.
"""

import argparse
import heapq
import sys
import time
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from graphs import planted, publish, seconds

import nx_competition as nxc
from nx_competition import threads

HANDOVER = 1e-6  # The seconds that it takes threads to agree that a step is over.
WAKING = 5e-5  # The seconds that it takes to wake the threads for a kernel.


class Recorder:
    """Stands in for the two functions that share out work, and notes how long each task takes."""

    def __init__(self):
        self.steps, self.calls = [], 0

    def run_steps(self, kernel, steps, parts, step_arcs, arguments, scratch=tuple):
        board, own, tasks = np.zeros(threads.DONE + 16, np.int64), scratch(), []
        board[[threads.PARTS, threads.END, threads.ALLOWANCE]] = parts, steps * (parts + 1), 1
        while board[threads.NEXT] < board[threads.END]:
            begun = time.perf_counter()
            kernel(board, *arguments, *own)
            tasks.append(time.perf_counter() - begun)
        self.steps += np.reshape(tasks, (-1, parts + 1))[:, :parts].tolist()
        self.calls += parts > 1

    def in_threads(self, task, items, *, worthwhile=True):
        results, tasks = [], []
        for item in items:
            begun = time.perf_counter()
            results.append(task(item))
            tasks.append(time.perf_counter() - begun)
        self.steps += [tasks] * worthwhile
        self.calls += worthwhile
        return results


def record(matrix):
    """Return the seconds of a run on one thread, and its recorder."""
    recorder = Recorder()
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            for function in "run_steps", "in_threads":
                if name.startswith("nx_competition") and function in vars(module):
                    stack.enter_context(patch.object(module, function, getattr(recorder, function)))
        begun = time.perf_counter()
        nxc.compete(matrix, seed=0, n_jobs=1)
        return time.perf_counter() - begun, recorder


def projected(total, recorder, count):
    """Return the seconds that the recorded run would take on `count` threads."""
    total += recorder.calls * WAKING
    for tasks in recorder.steps:
        free = [0.0] * count
        for task in tasks:
            heapq.heapreplace(free, free[0] + task)
        total += max(free) + HANDOVER - sum(tasks)
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--edges", type=int, default=10**7)
    matrix = planted(parser.parse_args().edges)[0]
    calls = {n: lambda _, n=n: nxc.compete(matrix, seed=0, n_jobs=n) for n in (1, 2)}
    measured = seconds(calls, repeats=4)
    total, recorder = min((record(matrix) for _ in range(3)), key=lambda run: run[0])
    gains = {n: total / projected(total, recorder, n) for n in (2, 4, 8, 16)}
    rows = {
        "projected": {f"{n} threads": f"{gain:.1f}" for n, gain in gains.items()},
        "measured": {"2 threads": f"{measured[1] / measured[2]:.1f}"},
    }
    publish("threads", rows, "times as fast as one thread")

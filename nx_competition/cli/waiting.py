"""Signs of life on stderr: that Numba is compiling, and how long a step has been running."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

from numba.core.event import Listener

from .summary import say


class CompileNotice(Listener):
    """Says once that Numba is compiling. Loading from its cache raises no such event."""

    said = False

    def on_start(self, event: Any) -> None:
        if not self.said:
            self.said = True
            say("compiling for this machine; later runs skip this ...")

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def clock(task: str, quiet: bool, delay: float = 2) -> Iterator[None]:
    """After `delay` seconds, show the time spent on a task whose length is not known."""
    from tqdm import tqdm

    done = Event()

    def tick() -> None:
        while not done.wait(delay / 4):
            bar.update()

    with tqdm(bar_format=f"{task}: {{elapsed}}", delay=delay, leave=False, disable=quiet) as bar:
        ticker = Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()

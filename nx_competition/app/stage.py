"""A run that can be played frame by frame, and wound back."""

import threading
import time
from collections.abc import Callable

import mesa

from .choices import Setup
from .frames import Frame, Measures

HISTORY_BYTES, MOST_FRAMES = 10**8, 1000
SPEEDING_UP = 0  # a pace: single steps at first, then a tenth of those made so far
LONGEST_FRAME = 1.0  # seconds, so that the buttons always answer


class Stage(mesa.Model):
    """What SolaraViz drives: one of its steps is one frame of `model`, new or replayed.

    `pace` gives the steps per frame. `running` turns False on the frame where the model's stop
    rule is met, which ends Play; stepping on from there is allowed.
    """

    def __init__(self, setup: Setup, pace: Callable[[], float]) -> None:
        super().__init__()
        self.setup, self.scene, self.model, self._pace = setup, setup.scene, setup.build(), pace
        self.stopped_at: int | None = None
        self.pauses = 0
        self._frames = [Frame.of(self.model, self.scene)]
        self._measures = [self._frames[0].measures]
        self._behind = 0  # frames between the one shown and the newest
        self._retired, self._lock = False, threading.Lock()
        frame_bytes = 32 * (self.scene.graph.number_of_edges() + 1) * setup.competitors
        self._kept = min(HISTORY_BYTES // frame_bytes, MOST_FRAMES)

    def step(self) -> None:
        with self._lock:
            if self._retired:
                return
            if self._behind:
                self._behind -= 1
            else:
                self._record()
            self.running = self._frames[-1 - self._behind].measures.t != self.stopped_at
            self.pauses += not self.running

    def _record(self) -> None:
        steps = max(self.model.t // 10, 1) if self._pace() == SPEEDING_UP else self._pace()
        goal, deadline = self.model.t + steps, time.monotonic() + LONGEST_FRAME
        while self.model.t < goal and time.monotonic() < deadline:
            self.model.step()
            if self.stopped_at is None and not self.model.running:
                self.stopped_at = self.model.t
                break
        self._frames = [*self._frames[1 - self._kept :], Frame.of(self.model, self.scene)]
        self._measures.append(self._frames[-1].measures)
        for series in self.model.datacollector.model_vars.values():
            series.clear()  # or a page left playing would fill the memory

    def back(self) -> None:
        """Show the frame before this one, if it is still kept."""
        with self._lock:
            self._behind += self.can_go_back

    def retire(self) -> None:
        """End Play for good: its thread outlives the page that started it."""
        with self._lock:
            self._retired, self.running = True, False

    @property
    def can_go_back(self) -> bool:
        return self._behind < len(self._frames) - 1

    def shown(self) -> tuple[Frame, list[Measures]]:
        """Return the frame on show, and the measures of every frame up to it."""
        with self._lock:
            upto = len(self._measures) - self._behind
            return self._frames[-1 - self._behind], self._measures[:upto]

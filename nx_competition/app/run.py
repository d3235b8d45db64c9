"""A run that can show any of its steps. It goes back by playing again from the same seed."""

import time
from typing import Any

from .frames import Frame
from .outcome import explain_stop
from .settings import Setup

MOST_STEPS = 10**6
LONGEST_FRAME = 1.0  # seconds of new steps, after which the page is shown how far they got
RECENT = 10  # This many steps before a frame are kept too, so that Back seldom plays again.
KEPT_BYTES = 10**8
MOST_KEPT = 1000  # frames
CHART_DETAIL = 50  # The charts get a point whenever the run has grown by one part in this many.


class Run:
    """A model, some frames of it, and the history for its charts.

    Attributes
    ----------
    stop_step : int or None
        The step that met the stop rule, once it is known. The run may go on from there.
    stop_reason : str
    """

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.stop_step: int | None = None
        self.stop_reason = ""
        graph = setup.placed.graph
        frame_bytes = 32 * (graph.number_of_edges() + len(graph)) * setup.competitors
        self._most_kept = min(KEPT_BYTES // frame_bytes, MOST_KEPT)
        self._restart()

    def frame(self, step: int) -> Frame:
        """Return the frame of `step`, or of an earlier step if the way there takes too long."""
        return self._reach(step, pause_at_stop=False)

    def frame_after(self, step: int, stride: float) -> Frame:
        """Return the frame that Play shows after `step`. It does not jump over the stop."""
        goal = int(min(step + stride, MOST_STEPS))
        if self.stop_step is not None and step < self.stop_step:
            goal = min(goal, self.stop_step)
        return self._reach(goal, pause_at_stop=True)

    def history(self, frame: Frame) -> dict[int, dict[str, Any]]:
        """Return the model's reports up to `frame`, by step."""
        earlier = {t: report for t, report in self._reports.items() if t < frame.t}
        return earlier | {frame.t: frame.report}

    def _restart(self) -> None:
        self.model = self.setup.build()
        self._frames: dict[int, Frame] = {}
        self._reports = {0: self.model.report()}
        self._next_report = 1
        self._in_step = False  # It stays True if a user's rule fails, and leaves a step half made.
        self._keep_frame()

    def _reach(self, goal: int, pause_at_stop: bool) -> Frame:
        if goal in self._frames:
            return self._frames[goal]
        deadline = time.monotonic() + LONGEST_FRAME
        if goal < self.model.t:
            self._restart()
            deadline = float("inf")  # These steps have been made once, so they do end.
        elif self._in_step:
            self._restart()
        while self.model.t < goal:
            stopped = self._step()
            if (stopped and pause_at_stop) or time.monotonic() > deadline:
                break
            if goal - self.model.t <= RECENT:
                self._keep_frame()
        return self._keep_frame()

    def _step(self) -> bool:
        """Make one step, and say whether it is the first to meet the stop rule."""
        model = self.model
        self._in_step = True
        model.step()
        self._in_step = False
        if model.t == self._next_report:
            self._reports[model.t] = model.report()
            self._next_report += 1 + model.t // CHART_DETAIL
        if model.running or self.stop_step is not None:
            return False
        self.stop_step = model.t
        self.stop_reason = explain_stop(model)
        return True

    def _keep_frame(self) -> Frame:
        t = self.model.t
        if t not in self._frames:
            self._frames[t] = Frame.of_model(self.setup.placed, self.model)
        if len(self._frames) > self._most_kept:
            del self._frames[min(self._frames)]
        return self._frames[t]

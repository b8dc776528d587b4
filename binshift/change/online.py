"""On-line binary segmentation in a growing window (Zdansky, 2006, Section 3.3)."""

from typing import NamedTuple

import numpy as np

from binshift.change.binseg import MIN_LENGTH, WINDOW, detect_changes
from binshift.change.scan import Scanner
from binshift.change.statistics import Statistic
from binshift.core.arrays import Floats


class Decision(NamedTuple):
    position: int
    decided: int  # how many frames had to arrive first


class OnlineDetector:
    """Takes features in chunks of any size, and gives each change once it is decided.

    With `leftmost` off it stops at the window's best split, as the classic BIC detector does.
    """

    def __init__(
        self, statistic: Statistic, threshold: float, block: int, leftmost: bool = True
    ) -> None:
        self._statistic, self._threshold = statistic, threshold
        self._block, self._leftmost = max(block, 2 * MIN_LENGTH), leftmost
        self._start, self._length = 0, self._block  # step 1: the window
        self._features: Floats = np.empty((0, 0))  # from the window's start
        self._decided = 0

    def push(self, features: Floats) -> list[Decision]:
        self._features = (
            np.concatenate([self._features, features]) if len(self._features) else features.copy()
        )
        decisions = []
        while len(self._features) >= self._length:
            self._decided = max(self._decided, self._start + self._length)
            if change := self._find_change(self._features[: self._length]):
                self._advance(change, self._block)  # step 7
                decisions.append(Decision(self._start, self._decided))
            else:  # step 4, but a window that has reached its limit slides
                surplus = max(self._length - WINDOW, 0)
                self._advance(surplus, self._length - surplus + self._block)
        return decisions

    def finish(self) -> list[Decision]:
        """The off-line algorithm on what is left."""
        changes = detect_changes(self._features, self._statistic, self._threshold)
        end = self._start + len(self._features)
        return [Decision(self._start + change, end) for change in changes.tolist()]

    def _advance(self, frames: int, length: int) -> None:
        self._start += frames
        self._features, self._length = self._features[frames:], length

    def _find_change(self, window: Floats) -> int | None:
        """Steps 2 to 6."""
        scanner = Scanner(window, MIN_LENGTH)
        scanner.grow_heads(0, len(window))
        change, end = None, len(window)
        while end >= 2 * MIN_LENGTH and (change is None or self._leftmost):
            scanner.grow_tails(0, end)
            position, ratio = scanner.best_split(0, end)
            if self._statistic(ratio, end, scanner.dim) <= self._threshold:
                break
            change = end = position
        return change


def detect_online(features: Floats, detector: OnlineDetector) -> np.ndarray:
    """A whole recording's decisions, a row each."""
    return np.array([*detector.push(features), *detector.finish()], int).reshape(-1, 2)

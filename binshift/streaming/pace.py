"""The stream's timing, all of which follows from its latency."""

from dataclasses import dataclass
from numbers import Real

from binshift.activity.inputs import STEP_FRAMES
from binshift.core.arrays import FRAME_RATE
from binshift.errors import BinshiftError

LATENCY, LEAST_LATENCY, MOST_LATENCY = 1.5, 0.5, 30.0  # seconds
_LONGEST_TICK = 120
_LEAST_HOLD = 10 * FRAME_RATE


@dataclass(frozen=True)
class Pace:
    """In frames. A turn begins between ticks, so its label takes wait + tick / 2 on average."""

    tick: int  # from one look at the audio to the next
    wait: int  # from a subsegment's start to the first event that rests on it
    hold: int  # from its end until its label is final, unless a change or silence comes first

    @staticmethod
    def of(latency: float) -> Pace:
        if not (isinstance(latency, Real) and LEAST_LATENCY <= latency <= MOST_LATENCY):
            limits = f"{LEAST_LATENCY:g} and {MOST_LATENCY:g} seconds"
            raise BinshiftError(f"the latency must lie between {limits}, not {latency!r}")
        frames = round(latency * FRAME_RATE)
        tick = min(frames * 4 // 5 // STEP_FRAMES * STEP_FRAMES, _LONGEST_TICK)
        return Pace(tick, frames - tick // 2, max(2 * frames, _LEAST_HOLD))

"""Who spoke when: the result of diarization."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from binshift.core.arrays import FRAME_RATE, Ints

if TYPE_CHECKING:
    import pandas as pd


class Turn(NamedTuple):
    """One speaker's stretch of speech, in seconds."""

    start: float
    end: float
    speaker: str

    @property
    def duration(self) -> float:
        return self.end - self.start


class Turns(list[Turn]):
    """The turns of one recording in order of their starts. Turns of two speakers may overlap."""

    @property
    def speakers(self) -> list[str]:
        """In order of first appearance."""
        return list(dict.fromkeys(turn.speaker for turn in self))

    def speaking(self, num_frames: int) -> Ints:
        """How many turns cover each frame."""
        count = np.zeros(num_frames, int)
        for turn in self:
            count[round(turn.start * FRAME_RATE) : round(turn.end * FRAME_RATE)] += 1
        return count

    def to_dataframe(self) -> pd.DataFrame:
        import pandas as pd  # slow to import, and the command never needs it

        types = {"start": float, "end": float, "speaker": str}
        return pd.DataFrame(self, columns=list(types)).astype(types)

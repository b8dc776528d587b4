"""A recording's speech with the pauses taken out, and the places where a speaker might change."""

from dataclasses import dataclass

import numpy as np

from binshift.activity.detectors import Vad, decide
from binshift.change.binseg import detect_changes
from binshift.change.statistics import maximum_likelihood
from binshift.core.arrays import FRAME_RATE, Floats, Ints

SHORTEST_SEGMENT = 40  # frames
CEPSTRA = 13  # from c0: on speech alone the level helps
_LOW_THRESHOLD = 60.0  # about a proposal a second; more cost time and find no more
_WINDOW = 60 * FRAME_RATE


@dataclass(frozen=True, eq=False)
class Speech:
    """A row for each frame of speech. A position counts these rows."""

    frames: Ints  # where it lies in the recording
    mfcc: Floats
    probabilities: Floats

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: slice) -> Speech:
        return Speech(self.frames[rows], self.mfcc[rows], self.probabilities[rows])

    def __add__(self, later: Speech) -> Speech:
        return Speech(
            *map(np.concatenate, zip(vars(self).values(), vars(later).values(), strict=True))
        )

    def pauses(self, positions: Ints) -> Ints:
        """The frames taken out just before each position."""
        return self.frames[positions] - self.frames[positions - 1] - 1

    def change_frames(self, positions: Ints) -> Ints:
        """A change in a pause lies in its middle."""
        return self.frames[positions] - self.pauses(positions) // 2


def find_speech(mfcc: Floats, vad: Vad) -> Speech:
    probabilities = vad.probabilities(mfcc)
    frames = np.flatnonzero(decide(probabilities, vad.settings))
    return Speech(frames, mfcc[frames], probabilities[frames])


def propose(speech: Speech) -> Ints:
    """Every pause, and BinSeg's splits at a low threshold where they aren't beside a pause."""
    pauses = 1 + np.flatnonzero(np.diff(speech.frames) > 1)
    splits = detect_changes(
        speech.mfcc[:, :CEPSTRA], maximum_likelihood, _LOW_THRESHOLD, SHORTEST_SEGMENT, _WINDOW
    )
    before, after = (pauses.searchsorted(splits + side * SHORTEST_SEGMENT // 2) for side in (-1, 1))
    return np.union1d(pauses, splits[before == after])

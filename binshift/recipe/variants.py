"""The runs beside a system's own that the report compares with it."""

from collections.abc import Callable, Iterator

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.diarization.methods import METHODS
from binshift.errors import BinshiftError
from binshift.model import Model
from binshift.pipeline import (
    Analysis,
    SpeakerCount,
    diarize_recording,
    turns_of,
)
from binshift.recipe.ablation import turns_by_step
from binshift.recording import Recording
from binshift.turns import Turn, Turns

COUNT_GIVEN = "count_given"
DELAYS = (0.008, 0.017, 0.025)  # seconds; with 0, four positions of the frames on the speech


def with_count(analysis: Analysis, model: Model, num_speakers: int) -> Turns:
    """A recording with too little speech for so many keeps the count that is found."""
    count = SpeakerCount(max(1, num_speakers), max(1, num_speakers))
    if count.minimum <= len(analysis.segmentation.subsegments):
        return turns_of(analysis, model, count)
    try:
        return diarize_recording(analysis.recording, model, count)
    except BinshiftError:
        return turns_of(analysis, model)


def by_step(analysis: Analysis, model: Model) -> Iterator[tuple[str, Turns]]:
    for step, turns in enumerate(turns_by_step(analysis, model)):
        yield f"step_{step}", turns


def by_method(analysis: Analysis, model: Model) -> Iterator[tuple[str, Turns]]:
    for method in list(METHODS)[1:]:
        yield f"method_{method}", turns_of(analysis, model.with_clustering(method))


def by_delay(
    samples: Floats, hear: Callable[[Floats], tuple[Recording, Model]]
) -> Iterator[tuple[str, Turns]]:
    """After a silence too short to hear, with the times moved back."""
    for delay in DELAYS:
        turns = diarize_recording(*hear(np.pad(samples, (round(delay * SAMPLE_RATE), 0))))
        moved = (Turn(max(0, t.start - delay), t.end - delay, t.speaker) for t in turns)
        yield f"delay_{1000 * delay:.0f}", Turns(turn for turn in moved if turn.end > turn.start)

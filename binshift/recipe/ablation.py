"""The diarizer with its steps added one by one, to show what each contributes."""

from collections.abc import Iterator

import numpy as np

from binshift.model import Model
from binshift.pipeline import Analysis, turns_of
from binshift.training.search import with_value
from binshift.turns import Turns

# Each step, and the settings that turn it off. They were tuned together, not for each row.
STEPS: dict[str, dict[str, object]] = {
    "mean shift, AHC by LLR and Viterbi": {},
    "the count model": {"count.threshold": np.inf},
    "resegmentation": {"resegment.passes": 0},
    "bridging pauses": {"bridge": 0},
    "a second speaker in overlaps": {"overlap_reach": 0},
}


def turns_by_step(analysis: Analysis, model: Model) -> Iterator[Turns]:
    """For each of STEPS, the turns with it and those before it."""
    for last in range(len(STEPS)):
        settings = model.settings.diarization
        for later in list(STEPS.values())[last + 1 :]:
            for name, value in later.items():
                settings = with_value(settings, name, value)
        yield turns_of(analysis, model.with_diarization(settings))

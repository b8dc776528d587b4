"""The diarizer with its steps added one by one, to show what each contributes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from binshift.model import Voices
from binshift.pipeline import Analysis, SpeakerCount, find_turns
from binshift.recipe.tuning import with_value
from binshift.turns import Turns

# Each step, and the settings that turn it off. They were tuned together, not for each row.
STEPS: dict[str, dict[str, object]] = {
    "mean shift alone, k = 5": {},
    "merging by likelihood": {"grouping.neighbours": 5, "grouping.threshold": np.inf},
    "x-vector beside the i-vector": {},
    "adapting to the recording": {"grouping.projection": 0.0, "grouping.noise_adaptation": 0.0},
    "continuity; no tiny speakers": {"grouping.continuity": 0.0, "grouping.least_seconds": 0.0},
    "joining speakers who are alike": {"grouping.alike": np.inf},
    "hearing how they take turns": {},
    "resegmentation": {"resegment.passes": 0},
    "bridging pauses": {"bridge": 0},
    "second speaker in overlaps": {},
}
_XVECTOR, _TURN_TAKING, _OVERLAP = 2, 6, 9


def turns_by_step(analysis: Analysis, voices: Voices, ivector_dim: int) -> Iterator[Turns]:
    """For each of STEPS, the turns with it and those before it."""
    for last in range(len(STEPS)):
        settings, pieces, segmentation = voices.settings, analysis.pieces, analysis.segmentation
        for later in list(STEPS.values())[last + 1 :]:
            for name, value in later.items():
                settings = with_value(settings, name, value)
        if last < _XVECTOR:
            kept = np.arange(len(voices.backend.mean)) < ivector_dim
            raw = np.where(kept, analysis.raw, voices.backend.mean)
            pieces = pieces._replace(vectors=voices.backend.normalise(raw))
        if last < _TURN_TAKING:
            pieces = pieces._replace(changing=None)
        if last < _OVERLAP:
            segmentation = replace(segmentation, overlap=np.zeros_like(segmentation.overlap))
        partial = replace(analysis, pieces=pieces, segmentation=segmentation)
        yield find_turns(partial, voices, settings, SpeakerCount())

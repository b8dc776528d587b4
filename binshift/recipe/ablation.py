"""The diarizer with its steps added one by one, to show what each contributes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from binshift.model import Model
from binshift.pipeline import Analysis, find_turns, label_subsegments
from binshift.training.tuning import with_value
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


def turns_by_step(analysis: Analysis, model: Model, ivector_dim: int) -> Iterator[Turns]:
    """For each of STEPS, the turns with it and those before it."""
    speaker_model = model.speaker_model(analysis.narrow)
    for last in range(len(STEPS)):
        settings, subsegments, segmentation = (
            model.diarization(analysis.narrow),
            analysis.subsegments,
            analysis.segmentation,
        )
        for later in list(STEPS.values())[last + 1 :]:
            for name, value in later.items():
                settings = with_value(settings, name, value)
        if last < _XVECTOR:
            kept = np.arange(len(speaker_model.backend.mean)) < ivector_dim
            raw = np.where(kept, analysis.raw, speaker_model.backend.mean)
            subsegments = subsegments._replace(vectors=speaker_model.backend.normalise(raw))
        if last < _TURN_TAKING:
            subsegments = subsegments._replace(changing=np.full_like(subsegments.changing, -2))
        if last < _OVERLAP:
            segmentation = replace(segmentation, overlap=np.zeros_like(segmentation.overlap))
        partial = replace(analysis, subsegments=subsegments, segmentation=segmentation)
        trial = model.with_diarization(analysis.narrow, settings)
        yield find_turns(partial, trial, label_subsegments(partial, trial))

"""Brings a model of an earlier format up to today's as it loads."""

import re

from binshift.activity.detectors import OverlapChangeDetector, Vad
from binshift.formats.config import Option

# For each format: a pattern in its settings' names, and what stands for it in the next format.
_RENAMED = {3: {r"^pieces\.": "subsegments."}}
_NO_CHANGE_HEARD = -2.0  # the log-odds of a change inside one speaker's phrase


def options(stored: dict[str, Option]) -> dict[str, Option]:
    """The settings of a model.conf under today's names."""
    version = int(stored["format-version"].text)
    for format_, renamed in _RENAMED.items():
        for old, new in renamed.items() if version <= format_ else ():
            stored = {re.sub(old, new, name): option for name, option in stored.items()}
    return stored


def overlap_detector(vad: Vad) -> OverlapChangeDetector:
    """Formats 1 and 2 have none: the VAD's second output finds overlap, and no change is heard."""
    output = vad.layers[-1][:, ::-1].copy()
    output[:, 1] = 0
    output[-1, 1] = _NO_CHANGE_HEARD
    return OverlapChangeDetector([*vad.layers[:-1], output])

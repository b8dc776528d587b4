"""Brings a model of an earlier format up to today's as it loads."""

import re
from collections.abc import Mapping

import numpy as np

from binshift.activity.detectors import OverlapChangeDetector, Vad
from binshift.diarization.pair_features import NUM_FEATURES
from binshift.formats.config import Option
from binshift.neural.classifier import Classifier

# A setting's name in formats 1 to 3, and today's; None if it is gone. The first match counts.
_OLD_POOL = (
    r"pool\.\w+\.(first-threshold|threshold|discount|drift|spread|trust|neighbour-threshold|reach"
    r"|contact|alike)"
)
_MODEL_NAMES = {
    _OLD_POOL: None,
    r"stream\.(threshold|same-speaker)": None,
    r"pieces\.(.*)": r"subsegments.\1",
    r"(wide|narrow)\.frames\.(.*)": r"\1.\2",
    r"narrow\.diarization\..*": None,  # one set serves both bands
    r"wide\.diarization\.(grouping\..*|heard-seconds|resegment\.piece-weight)": None,
    r"wide\.(diarization\..*)": r"\1",
}
# New settings for which the bundled value would not suit an earlier model's networks.
_ADDED = {
    "subsegments.overlap-peak": Option("0", "the upgrade"),
    "diarization.count.threshold": Option("0", "the upgrade"),  # x-vectors without WCCN lie closer
}
_ACCURATE_NAMES = {
    _OLD_POOL: None,
    r"stretches\.(.*)": r"segmenter.\1",
    r"narrow\..*": None,
    r"wide\.(bridge|overlap-reach)": r"diarization.\1",
    r"wide\..*": None,
}
_NO_CHANGE_HEARD = -2.0  # the log-odds of a change inside one speaker's phrase


def settings(stored: dict[str, Option], version: int) -> dict[str, Option]:
    """Those of a model.conf."""
    if version >= 4:  # its own count model's threshold may be from before these terms
        terms = "diarization.count.crowding", "diarization.count.call"
        return dict.fromkeys(terms, Option("0", "the upgrade")) | stored
    return _ADDED | _renamed(stored, _MODEL_NAMES)


def accurate_settings(stored: dict[str, Option]) -> dict[str, Option]:
    """Those of an accurate.conf, which has no version: today's names match nothing here."""
    return _renamed(stored, _ACCURATE_NAMES)


def count_model(stored: Classifier) -> Classifier:
    """An early one of format 4 lacks the last features, and gives them no weight."""
    missing = max(NUM_FEATURES - len(stored.centre), 0)
    centre, scale = np.pad(stored.centre, (0, missing)), np.pad(stored.scale, (0, missing), "edge")
    first = np.insert(stored.layers[0], [-1] * missing, 0, axis=0)
    return Classifier(centre, scale, [first, *stored.layers[1:]])


def _renamed(stored: dict[str, Option], table: Mapping[str, str | None]) -> dict[str, Option]:
    def rename(name: str) -> str | None:
        for old, new in table.items():
            if match := re.fullmatch(old, name):
                return new and match.expand(new)
        return name

    return {new: option for name, option in stored.items() if (new := rename(name))}


def overlap_detector(vad: Vad) -> OverlapChangeDetector:
    """Formats 1 and 2 have none: the VAD's second output finds overlap, and no change is heard."""
    output = vad.layers[-1][:, ::-1].copy()
    output[:, 1] = 0
    output[-1, 1] = _NO_CHANGE_HEARD
    return OverlapChangeDetector([*vad.layers[:-1], output])

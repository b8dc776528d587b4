"""From audio to the times of its speaker changes: `binshift.segment()` and `binshift segment`."""

import math

from binshift.api.inputs import AnyAudio, as_audio
from binshift.api.models import ModelChoice, open_change_model
from binshift.change.binseg import detect_changes
from binshift.change.classifier import read_classifier
from binshift.change.features import binseg_features, change_times
from binshift.change.online import OnlineDetector, detect_online
from binshift.change.refine import THRESHOLDS, ChangeFrontEnd, refined_tree
from binshift.change.statistics import STATISTICS
from binshift.core.arrays import FRAME_RATE, Floats, Ints
from binshift.errors import BinshiftError
from binshift.loading import load_recording
from binshift.model import Model


def segment(
    audio: AnyAudio,
    sample_rate: int | None = None,
    *,
    log_odds: float | None = None,
    statistic: str | None = None,
    threshold: float | None = None,
    online: bool = False,
    channel: int | None = None,
    track: int | None = None,
    model: ModelChoice = None,
) -> list[float]:
    """The seconds at which the speaker changes in any audio that `diarize` takes.

    `statistic`, `threshold` or `online` selects plain BinSeg (Zdansky, 2006), without refinement.
    """
    plain = online or statistic is not None or threshold is not None
    audio, sample_rate = as_audio(audio, sample_rate)
    _check_options(plain, log_odds, statistic, threshold)
    model = open_change_model(model)
    mfcc = load_recording(audio, model, channel, sample_rate, track=track).mfcc
    if plain:
        changes = _run_binseg(mfcc, model, statistic or "ml", threshold, online)
    else:
        tree = refined_tree(mfcc, change_front_end(model), read_classifier(model.folder))
        changes = tree.cut(model.settings.refine.threshold if log_odds is None else log_odds)
    return [round(time, 4) for time in change_times(changes).tolist()]


def change_front_end(model: Model) -> ChangeFrontEnd:
    return ChangeFrontEnd(model.detector, model.speaker_model, model.settings.mfcc)


def _check_options(
    plain: bool, log_odds: float | None, statistic: str | None, threshold: float | None
) -> None:
    if statistic is not None and statistic not in STATISTICS:
        raise BinshiftError(f"the statistic is one of {', '.join(STATISTICS)}, not {statistic!r}")
    if threshold is not None and math.isnan(threshold):
        raise BinshiftError("the threshold is not a number")
    if log_odds is not None and plain:
        raise BinshiftError("log-odds belong to the refined detector, not to plain BinSeg")
    if log_odds is not None and not THRESHOLDS[0] <= log_odds <= THRESHOLDS[-1]:
        raise BinshiftError(f"the log-odds must lie between {THRESHOLDS[0]} and {THRESHOLDS[-1]}")


def _run_binseg(
    mfcc: Floats, model: Model, name: str, threshold: float | None, online: bool
) -> Ints:
    features, tuned = binseg_features(mfcc), model.settings.change
    threshold = tuned.threshold(name) if threshold is None else threshold
    if not online:
        return detect_changes(features, STATISTICS[name], threshold)
    block = round(tuned.block_seconds * FRAME_RATE)
    return detect_online(features, OnlineDetector(STATISTICS[name], threshold, block))[:, 0]

import numpy as np
import pytest

from binshift.activity.postprocessing import decide_overlap
from binshift.core.arrays import runs
from binshift.features.mfcc import mfcc
from binshift.formats.audio import read_audio
from binshift.model import load_model
from binshift.recording import Recording
from binshift.training.simulation import channels


def overlaps(*parts):
    """With the shipped settings, from (probability, frames) pairs."""
    settings = load_model().settings.subsegments
    probabilities = np.repeat(*zip(*parts, strict=True)).astype(np.float32)
    return runs(decide_overlap(probabilities, settings.overlap_threshold, settings.overlap_peak))


def test_a_long_uncertain_region_is_no_overlap():
    assert not len(overlaps((0.02, 100), (0.75, 1700), (0.02, 100)))


def test_a_confident_overlap_keeps_its_uncertain_ends():
    ((start, end),) = overlaps((0.4, 100), (0.64, 50), (0.97, 30), (0.64, 50), (0.4, 100))
    assert (start, end) == pytest.approx((100, 230), abs=12)


def voices(shared):
    """Twenty seconds of each of the actors, who are unlike the training speakers, in a room."""
    rng = np.random.default_rng(0)
    for folder in sorted((shared / "corpus/moods").iterdir()):
        speech = np.concatenate([read_audio(path) for path in sorted(folder.iterdir())[:10]])
        yield channels.at_level(channels.convolve(speech, channels.synthetic_room(rng, 0.5)), -28)


def overlap_share(recordings):
    found = [load_model().segmenter.segment(Recording(mfcc(x))) for x in recordings]
    return sum(one.overlap.sum() for one in found) / sum(one.speech.sum() for one in found)


def test_one_reverberant_voice_is_not_taken_for_two(shared):
    alone = list(voices(shared))
    together = [a[:300_000] + b[-300_000:] for a, b in zip(alone[::2], alone[1::2], strict=True)]
    assert overlap_share(alone) < 0.02
    assert overlap_share(together) > 0.2

import numpy as np
import pytest

from binshift.activity.postprocessing import drop_unconfident
from binshift.features.bandwidth import DECIBEL


def kept(*regions):
    """Each is its frames, the VAD's probability at its best, and its level in dB."""
    probabilities, levels = [], []
    for frames, best, level in regions:
        probabilities += [0.0] * 50 + [0.6] * (frames - 10) + [best] * 10
        levels += [-60] * 50 + [level] * frames
    mfcc = np.zeros((len(levels), 16))
    mfcc[:, 0] = 4 * DECIBEL * np.array(levels)
    probabilities = np.array(probabilities)
    speech = drop_unconfident(probabilities > 0.4, probabilities, mfcc, 3.5)
    ends = np.cumsum([50 + frames for frames, _, _ in regions])
    return [bool(speech[end - 15]) for end in ends]


@pytest.mark.parametrize(
    ("best", "level", "is_speech"),
    [(0.99, 0, True), (0.9, 0, False), (0.99, -30, False), (0.9995, -30, True), (1, -50, True)],
)
def test_the_fainter_a_region_the_surer_the_vad_must_be(best, level, is_speech):
    assert kept((500, 0.9999, 0), (60, best, level)) == [True, is_speech]


def test_less_is_asked_where_all_speech_is_hard_to_hear():
    assert kept((200, 0.9, 0), (200, 0.88, 0), (60, 0.7, 0)) == [True, True, False]


@pytest.mark.parametrize(("frames", "is_speech"), [(50, False), (250, True)])
def test_a_distant_voice_is_kept_if_it_goes_on(frames, is_speech):
    probabilities = np.repeat([0.9999, 0, 0.93], [500, 50, frames])
    speech = drop_unconfident(probabilities > 0.4, probabilities, np.zeros((550 + frames, 16)), 3.5)
    assert speech[-1] == is_speech


def test_less_is_asked_of_a_clip_under_a_second():
    assert kept((15, 0.78, 0)) == [True]
    assert kept((60, 0.78, 0)) == [False]


def test_uncertain_sounds_alone_are_no_speech():
    assert kept((200, 0.7, 0), (200, 0.75, 0)) == [False, False]

import numpy as np
import pytest
from speakers import generated_talk

from binshift.activity.detectors import detect
from binshift.core.arrays import moving_mean, runs
from binshift.features.mfcc import mfcc
from binshift.model import load_model
from binshift.training.detector_examples import frame_targets
from binshift.turns import Turn, Turns


def test_targets_mark_overlap_and_changes_but_no_speakers_own_pause():
    turns = [(0, 2, "a"), (2.3, 5, "a"), (4, 7, "b"), (7.2, 8, "a"), (9, 10, "b")]
    speech, overlap, change = frame_targets(Turns(Turn(*turn) for turn in turns), 1100).T
    assert runs(speech).tolist() == [[0, 200], [230, 700], [720, 800], [900, 1000]]
    assert runs(overlap).tolist() == [[400, 500]]
    assert runs(change).tolist() == [[389, 410], [489, 510], [689, 730]]


def test_a_recording_without_turns_has_no_targets():
    assert not frame_targets(Turns(), 50).any()


@pytest.mark.parametrize("size", [1, 4, 30])
def test_the_moving_mean_equals_the_plain_one(size):
    rows = np.random.default_rng(0).normal(size=(size, 2))
    padded = np.pad(rows, ((5, 5), (0, 0)), "symmetric")
    plain = [padded[t : t + 11].mean(axis=0) for t in range(size)]
    np.testing.assert_allclose(moving_mean(rows, 5), plain, atol=1e-6)


def test_the_detectors_give_the_same_together_alone_and_across_blocks():
    model, features = load_model(), mfcc(np.tile(generated_talk(), 6))
    together = np.array(detect(features, model.detector, model.overlap_detector))
    part = np.array(detect(features[10_000:14_000], model.detector, model.overlap_detector))
    np.testing.assert_allclose(together[..., 11_000:13_000], part[..., 1000:3000], atol=1e-3)
    np.testing.assert_allclose(together[0], model.detector.activity(features), atol=1e-5)

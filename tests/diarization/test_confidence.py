import numpy as np
import pytest

from binshift.core.arrays import unit
from binshift.diarization.confidence import (
    ConfidenceModel,
    read_confidence_model,
    turn_confidences,
    write_confidence_model,
)
from binshift.diarization.confidence_features import NUM_FEATURES
from binshift.errors import BinshiftError
from binshift.model import BUNDLED
from binshift.scoring.der import score_recording
from binshift.training.confidence import doubtful_share, right_and_wrong, train_confidence
from binshift.turns import Turn


class Embedded:
    """Subsegments of 2 s, one after another, by these speakers."""

    def __init__(self, speakers, dimension=60):
        rng = np.random.default_rng(0)
        voices = rng.normal(size=(max(speakers) + 1, dimension))
        self.vectors = unit(voices[speakers] + 0.8 * rng.normal(size=(len(speakers), dimension)))
        self.seconds = np.full(len(speakers), 2.0)
        self.spans = 200 * (np.arange(len(speakers))[:, None] + [0, 1])

    def confidences(self, turns):
        return turn_confidences(self, self.spans, turns, read_confidence_model(BUNDLED))


def turns_of(speakers):
    return [Turn(2 * index, 2 * index + 2, str(name)) for index, name in enumerate(speakers)]


@pytest.mark.parametrize("dimension", [60, 400])
def test_a_turn_given_to_the_wrong_speaker_is_the_least_confident(dimension):
    truth = [0, 1, 2] * 15
    confidences = Embedded(truth, dimension).confidences(turns_of([*truth[:7], 0, *truth[8:]]))
    assert confidences.argmin() == 7
    assert 1 - confidences[7] > 3 * (1 - np.median(confidences))


def test_a_speaker_split_off_another_is_doubtful():
    truth = [0, 1] * 20
    confidences = Embedded(truth).confidences(turns_of([2, 1] * 4 + truth[8:]))
    assert confidences[:8:2].max() < confidences[8:].min()


def test_a_person_merged_into_another_is_doubtful():
    truth = np.array([0, 1, 0, 1, 0, 1, 2, 1] * 5)
    confidences = Embedded(truth).confidences(turns_of(truth % 2))
    assert confidences[truth == 2].max() < min(0.8, confidences[truth != 2].min())


@pytest.mark.parametrize(
    "turns", [[], [Turn(0, 2, "a")], [Turn(0.5, 0.5, "a"), Turn(0, 9, "b"), Turn(50, 51, "c")]]
)
def test_any_turns_get_probabilities(turns):
    confidences = Embedded([0]).confidences(turns)
    assert len(confidences) == len(turns) and ((confidences > 0) & (confidences <= 1)).all()


def test_the_wrong_seconds_add_up_to_the_scorers_confusion():
    rng = np.random.default_rng(0)

    def conversation(names):
        edges = np.sort(rng.uniform(0, 100, (len(names), 16))).reshape(-1, 8, 2).round(2)
        return [Turn(a, b, name) for name, own in zip(names, edges, strict=True) for a, b in own]

    reference, turns = conversation("abc"), conversation("wxyz")
    wrong = right_and_wrong(reference, turns, 0.25)[:, 1].sum()
    assert wrong == pytest.approx(score_recording(reference, turns, 0.25).confusion) and wrong > 1


def test_training_recovers_known_probabilities(tmp_path):
    rng = np.random.default_rng(0)
    features = rng.uniform(-1, 1, (4000, NUM_FEATURES))
    truth = 1 / (1 + np.exp(-2 - 2 * features[:, 0] + features[:, 1]))
    right = rng.binomial(5, truth)
    write_confidence_model(tmp_path, train_confidence(features, np.c_[right, 5 - right]))
    assert abs(read_confidence_model(tmp_path, BUNDLED)(features) - truth).mean() < 0.015


def test_the_doubtful_share_counts_seconds():
    seconds = np.array([[80, 4], [0, 4], [10, 2]])
    assert doubtful_share(np.array([0.9, 0.1, 0.5]), seconds) == pytest.approx((4 + 1) / 10)


def test_a_model_without_the_file_uses_the_bundled_one(tmp_path):
    bundled = read_confidence_model(BUNDLED)
    assert (read_confidence_model(tmp_path, BUNDLED).weights == bundled.weights).all()
    write_confidence_model(tmp_path, ConfidenceModel(np.zeros(2), np.ones(2), np.ones(3)))
    with pytest.raises(BinshiftError, match="another version"):
        read_confidence_model(tmp_path, BUNDLED)

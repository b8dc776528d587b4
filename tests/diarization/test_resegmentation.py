import numpy as np

from binshift.diarization.frame_scores import align, held_out_scores
from binshift.diarization.postprocessing import (
    absorb_slivers,
    bridge_pauses,
    second_speakers,
    to_turns,
)
from binshift.diarization.resegmentation import resegment
from binshift.diarization.segmentation import Odds, Segmentation
from binshift.embedding.ubm import Ubm
from binshift.model import load_model
from binshift.turns import Turn


def frames(*runs):
    return np.concatenate([np.full(length, label) for label, length in runs])


def test_frame_scores_equal_map_models_fitted_without_the_block():
    rng = np.random.default_rng(0)
    labels, relevance, variance = frames((0, 40), (1, 40), (0, 40)), 8.0, 2.0
    x = (rng.normal(size=(120, 3)) + labels[:, None]).astype(np.float32)
    model = Ubm(np.ones(1), np.zeros((1, 3)), np.full((1, 3), variance))
    wanted, edges = np.array([[True, True], [True, False]]), np.array([0, 20, 120])
    scores = held_out_scores(align(model, x), labels, wanted, edges, relevance)
    assert scores[20:, 0].all() and not scores[20:, 1].any()
    common = x[20:].sum(axis=0) / (100 + relevance)
    for speaker in (0, 1):
        own = x[20:][labels[20:] == speaker]
        mean = (own.sum(axis=0) + relevance * common) / (len(own) + relevance)
        gain = ((x[:20] - common) ** 2 - (x[:20] - mean) ** 2).sum(axis=1) / (2 * variance)
        np.testing.assert_allclose(scores[:20, speaker], gain, atol=1e-4)


def test_a_boundary_that_the_voices_leave_open_goes_where_a_change_is_detected():
    speaker_model, speech = load_model().speaker_model(False), np.ones(600, bool)
    changing = np.where(abs(np.arange(600) - 340) < 2, 1.0, -4.0)
    subsegments, odds = np.array([[0, 200], [200, 400], [400, 600]]), Odds(np.zeros(600), changing)
    grouping = (np.array([0, 0, 1]), np.array([[0, -9.0], [0, 0], [-9, 0]]))
    segmentation, mfcc = (
        Segmentation(speech, subsegments, speech, odds),
        np.zeros((600, 56), np.float32),
    )
    found = resegment(
        mfcc,
        segmentation,
        *grouping,
        speaker_model.front,
        speaker_model.ubm,
        load_model().settings.diarization.resegment,
    )
    np.testing.assert_array_equal(found, frames((0, 340), (1, 260)))


def test_only_one_speakers_short_pause_is_bridged():
    labels = frames((-1, 5), (0, 30), (-1, 20), (0, 30), (-1, 20), (1, 30), (-1, 50), (1, 30))
    wanted = frames((-1, 5), (0, 80), (-1, 20), (1, 30), (-1, 50), (1, 30))
    np.testing.assert_array_equal(bridge_pauses(labels, 40), wanted)


def test_slivers_go_to_a_neighbour_but_lone_speech_stays():
    labels = frames((2, 3), (0, 50), (1, 4), (0, 50), (-1, 30), (1, 13))
    np.testing.assert_array_equal(absorb_slivers(labels), frames((0, 107), (-1, 30), (1, 13)))


def test_an_overlap_extends_both_speakers_turns():
    labels, overlap = frames((7, 100), (3, 100)), frames((0, 80), (1, 50), (0, 70)) > 0
    turns = to_turns(labels, second_speakers(labels, overlap, 50))
    assert turns == [Turn(0.01, 1.31, "speaker1"), Turn(0.81, 2.01, "speaker2")]


def test_a_flickering_overlap_makes_no_turns_of_its_own():
    labels = frames((0, 100), (1, 100))
    overlap = frames((0, 50), (1, 3), (0, 17), (1, 20), (0, 110)) > 0
    turns = to_turns(labels, second_speakers(labels, overlap, 70))
    assert turns == [Turn(0.01, 1.01, "speaker1"), Turn(0.71, 2.01, "speaker2")]


def test_no_speakers_number_differs_from_a_known_name_only_in_case():
    turns = to_turns(frames((0, 50), (1, 50)), names={0: "Speaker1"})
    assert turns.speakers == ["Speaker1", "speaker2"]

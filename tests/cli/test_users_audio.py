"""The same speech gives the same turns, however it was recorded and saved."""

import numpy as np
import pytest
import soundfile
import soxr

import binshift
from binshift.formats.audio import read_audio
from binshift.loading import _CompactSamples
from binshift.scoring.der import score_recording
from binshift.turns import Turn

RATE = 16000
SILENCE = np.zeros(120 * RATE, np.float32)


@pytest.fixture(scope="module", params=["studio01", "phone01"])
def speech(shared, request):
    samples = read_audio(shared / "corpus" / "conversations" / "dev" / f"{request.param}.opus")
    return samples, binshift.diarize(samples, RATE)


def difference(expected, found, shift=0):
    """Percent of the speech that is labelled otherwise."""
    shifted = [Turn(start + shift, end + shift, speaker) for start, end, speaker in expected]
    return score_recording(shifted, found, collar=0.1).der


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda x: x * 1e-4, id="very quiet"),
        pytest.param(lambda x: x * 32768, id="floats on the scale of integers"),
        pytest.param(lambda x: x + 0.3, id="offset"),
        pytest.param(lambda x: np.c_[0 * x, x], id="one channel"),
        pytest.param(lambda x: np.c_[x, -x], id="opposed channels"),
    ],
)
def test_level_offset_and_layout(speech, change):
    samples, expected = speech
    assert difference(expected, binshift.diarize(change(samples), RATE)) < 0.5


@pytest.mark.parametrize("offset", [0, 0.2])
def test_minutes_of_digital_silence_around(speech, offset):
    samples, expected = speech
    found = binshift.diarize(np.r_[SILENCE, samples, SILENCE] + offset, RATE)
    assert difference(expected, found, shift=120) < 1


def test_another_rate(speech, tmp_path):
    samples, expected = speech
    soundfile.write(tmp_path / "a.flac", soxr.resample(samples, RATE, 44100) / 2, 44100, "PCM_24")
    assert difference(expected, binshift.diarize(tmp_path / "a.flac")) < 2


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("value", [0, 0.25])
@pytest.mark.parametrize("seconds", [0, 0.001, 0.5, 20])
def test_silence_has_no_turns(rate, value, seconds):
    samples = np.full(round(seconds * rate), value)
    assert binshift.diarize(samples, rate) == []
    assert binshift.diarize(np.c_[samples, samples], rate, channel="each") == []


@pytest.mark.parametrize("length", [1, 399, 400, 561, 1600, 4000, 8000, 20_001, 100_003])
def test_turns_have_a_length_and_stay_within_the_audio(talk, length):
    turns = binshift.diarize(talk[:length], RATE)
    assert all(0 <= turn.start < turn.end <= length / RATE for turn in turns)
    assert len(turns.speakers) <= 1 or length > 4 * RATE


def test_half_a_second_of_speech_is_one_turn(speech):
    samples, expected = speech
    start = round((max(expected, key=lambda turn: turn.duration).start + 0.3) * RATE)
    assert len(binshift.diarize(samples[start : start + RATE // 2], RATE)) == 1


@pytest.fixture(scope="module")
def counts_for_one_speaker(shared):
    """The speakers found in each of 15 people's sentences from one session."""
    counts = []
    for folder in sorted((shared / "corpus" / "speech" / "dev").iterdir())[::4]:
        session = min(folder.iterdir()).name.rpartition("-")[0]
        sentences = [read_audio(path) for path in sorted(folder.glob(f"{session}-*"))[:8]]
        counts.append(len(binshift.diarize(np.concatenate(sentences), RATE).speakers))
    return counts


@pytest.mark.xfail(reason="a known fault: the count model splits one of these short monologues")
def test_one_speaker_is_found_as_one(counts_for_one_speaker):
    assert set(counts_for_one_speaker) == {1}


def test_one_speaker_is_seldom_split(counts_for_one_speaker):
    assert counts_for_one_speaker.count(1) >= 14


def test_music_is_seldom_speech(shared):
    pieces = [read_audio(path) for path in (shared / "corpus" / "music").glob("*.opus")]
    spoken = sum(turn.duration for piece in pieces for turn in binshift.diarize(piece, RATE))
    assert spoken < 0.08 * sum(map(len, pieces)) / RATE


@pytest.mark.parametrize("level", [1e-6, 1, 30_000])
def test_samples_kept_for_networks_use_the_sixteen_bits_at_any_level(level):
    samples = (np.sin(np.arange(9000)) * np.linspace(0, level, 9000)).astype(np.float32)
    kept = _CompactSamples()
    for block in np.array_split(samples, 30):
        kept.push(block)
    scale = 2 ** (15 - np.ceil(np.log2(np.abs(samples).max())))
    np.testing.assert_allclose(kept.view(), samples * scale, atol=2)

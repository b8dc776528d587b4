import numpy as np
import pytest

import binshift
from binshift.diarization.channels import channel_turns
from binshift.errors import BinshiftError
from binshift.formats.audio import read_audio, read_channel_blocks
from binshift.turns import Turn, Turns

VOICE, OTHER = np.random.default_rng(0).normal(0, 0.1, (2, 16000 * 20)).astype(np.float32)


@pytest.mark.parametrize(
    "gains",
    [(1, 1), (1, 0), (0, 1), (1, -1), (1, -0.9), (1, -1, 1, -1), (0, 0, 1, -1, 0, 0), (1, 1, -2)],
)
def test_the_mix_is_the_voice_whatever_the_polarities(gains):
    mixed = read_audio(np.outer(VOICE, gains))
    np.testing.assert_allclose(mixed, VOICE * np.abs(gains).mean(), atol=1e-6)


def test_opposed_channels_with_offsets_and_noise():
    mixed = read_audio(np.c_[0.5 + VOICE + 0.3 * OTHER, 0.5 - VOICE + 0.3 * OTHER])
    np.testing.assert_allclose(mixed, VOICE, atol=1e-6)


def test_polarity_that_changes_on_the_way():
    signs = np.repeat([1, -1, 1, -1], 16000 * 5)
    seconds = read_audio(np.c_[VOICE, VOICE * signs]).reshape(20, -1)
    assert np.median(seconds.std(axis=1)) > 0.099
    assert seconds.std(axis=1).min() > 0.06


def test_unrelated_channels_get_the_plain_mean():
    np.testing.assert_allclose(read_audio(np.c_[VOICE, OTHER]), (VOICE + OTHER) / 2, atol=1e-6)


def test_channels_count_from_one():
    stereo = np.c_[VOICE, OTHER]
    np.testing.assert_array_equal(read_audio(stereo, channel=2), OTHER)
    for channel in (0, 3):
        with pytest.raises(BinshiftError, match=f"no channel {channel}: it has 2"):
            read_audio(stereo, channel=channel)


def test_channels_kept_apart_equal_each_read_alone():
    stereo = np.c_[VOICE, OTHER]
    both = np.concatenate(list(read_channel_blocks(stereo, 8000)))
    np.testing.assert_allclose(both[:, 1], read_audio(stereo, 2, 8000), atol=1e-6)


def test_arrays_as_other_libraries_hold_them():
    expected = read_audio(np.c_[VOICE, OTHER])
    np.testing.assert_array_equal(read_audio(np.array([VOICE, OTHER], float)), expected)
    np.testing.assert_allclose(read_audio((VOICE * 32768).astype(np.int16)), VOICE, atol=4e-5)
    np.testing.assert_allclose(read_audio((VOICE * 128 + 128).astype(np.uint8)), VOICE, atol=0.01)
    for bad in (np.zeros((2, 2, 2)), np.zeros(9, complex)):
        with pytest.raises(BinshiftError, match="expected real samples"):
            read_audio(bad)


@pytest.mark.parametrize("gain", [0, -10, 10, -25])
@pytest.mark.parametrize("crosstalk", [-18.0, -25.0, -80.0])
def test_crosstalk_is_dropped_and_overlap_kept(gain, crosstalk):
    first = np.repeat([0.0, 0.0, crosstalk], 300)
    second = np.repeat([crosstalk, -5.0, 0.0], 300) + gain
    heard = Turns([Turn(0, 9, "anyone")])
    (one,), (two,) = channel_turns([heard, heard], [first, second])
    assert (one.speaker, two.speaker) == ("channel1", "channel2")
    np.testing.assert_allclose([*one[:2], *two[:2]], [0, 6, 3, 9], atol=0.26)


def test_a_microphone_that_nobody_speaks_into_gets_no_turns():
    level, heard = np.repeat([0.0, -6.0, -2.0], 300), Turns([Turn(0, 9, "anyone")])
    quiet, (turn,) = channel_turns([heard, heard], [level - 18, level], "track")
    assert not quiet and turn == Turn(0, 9, "track2")


@pytest.mark.parametrize(("gain", "spread"), [(0, 0), (-6, 0), (0, 2)])
def test_identical_channels_are_refused(gain, spread):
    level, heard = np.repeat([0.0, -6.0, -2.0], 300), Turns([Turn(0, 9, "anyone")])
    other = level + gain + spread * np.repeat([1, -1, 0], 300)
    with pytest.raises(BinshiftError, match="channels 1 and 2 are identical"):
        channel_turns([heard, heard], [level, other])


def test_a_call_with_unequal_gains_and_crosstalk(shared):
    tracks = read_channel_blocks(shared / "formats/audio/track_per_speaker.mkv")
    clean = np.concatenate(list(tracks))
    mixed = clean @ 10 ** (np.array([[0, -28], [-18, -10]]) / 20)

    def seconds(samples):
        turns = binshift.diarize(samples, 16000, channel="each")
        return [sum(t.end - t.start for t in turns if t.speaker == f"channel{n}") for n in (1, 2)]

    np.testing.assert_allclose(seconds(mixed), seconds(clean), rtol=0.15)

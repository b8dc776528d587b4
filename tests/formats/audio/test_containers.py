"""Compressed audio: times as a player shows them, tracks, damage, and any number of threads."""

import subprocess
import threading
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from binshift.core import threads
from binshift.errors import BinshiftError
from binshift.features.mfcc import mfcc
from binshift.formats.audio import open_native, read_audio, read_channel_blocks
from binshift.formats.audio_timeline import Run, follow_timestamps
from binshift.loading import load_recording
from binshift.model import load_model

SWEEP = ("-f", "lavfi", "-i", "aevalsrc=0.3*sin(2*PI*t*(200+20*t)):s=48000:d=50")


@pytest.fixture
def made(program, tmp_path):
    def make(name, *words):
        subprocess.run([program("ffmpeg"), "-v", "error", *words, tmp_path / name], check=True)
        return tmp_path / name

    return make


def sine(hertz, seconds=2, rate=48000):
    return ("-f", "lavfi", "-i", f"sine={hertz}:d={seconds}:r={rate}")


def pitches(samples):
    spectrum = np.abs(np.fft.rfft(samples[8000:24000] * np.hanning(16000)))
    return {hertz for hertz in (300, 500, 700) if spectrum[hertz] > 0.1 * spectrum.max()}


def envelope(samples):
    return np.log(samples[: len(samples) // 160 * 160].reshape(-1, 160).std(axis=1) + 1e-3)


@pytest.mark.parametrize(
    "name",
    [
        *("gap.opus", "late_start.opus", "no_positions.opus", "track_per_speaker.mkv"),
        *("joined_with_tags.mp3", "zeros_after_tag.mp3", "trailing_zeros.mp3"),
        "spliced_under_old_header.mp3",
    ],
)
def test_files_as_programs_leave_them(shared, name):
    (call,) = (shared / "corpus/conversations/real").glob("call01.opus")
    expected, found = (envelope(read_audio(p)) for p in (call, shared / "formats/audio" / name))
    assert abs(len(found) - len(expected)) <= 8
    for start in [] if "spliced" in name else [10, 1100, 3000, 4500]:
        part = expected[start : start + 450]
        fits = [np.corrcoef(part, found[start + lag :][:450])[0, 1] for lag in range(-6, 7)]
        assert max(fits) > 0.9


@pytest.mark.parametrize(
    "form",
    [
        *(["a.mp3"], ["a.mp3", "-write_xing", "0"], ["a.aac"], ["a.opus"], ["a.ogg"], ["a.webm"]),
        *(["a.webm", "-live", "1"], ["a.m4a"], ["a.m4a", "-movflags", "faststart"], ["a.wma"]),
        *(["a.m4a", "-movflags", "empty_moov", "-frag_duration", "1000000"], ["a.avi"], ["a.ts"]),
    ],
    ids=" ".join,
)
def test_no_damage_passes_for_whole(made, capfd, form):
    path = made(form[0], *SWEEP, "-t", "6", *form[1:])
    assert len(read_audio(path)) / 16000 == pytest.approx(6, abs=0.1)
    data = path.read_bytes()
    half = data[: len(data) // 2 + 7]
    rest = len(data) - len(half)
    hole = half + bytes(rest // 2) + data[len(half) + rest // 2 :]
    holes = [] if form == ["a.wma"] else [hole, hole]  # WMA's lost packets look like a gap.
    for damaged in (half, half + bytes(rest), *holes):
        path.write_bytes(damaged)
        with pytest.raises(BinshiftError, match="truncated or damaged"):
            read_audio(path)
    assert not capfd.readouterr().err


@pytest.mark.parametrize("name", ["a.opus", "a.ogg", "a.mp3", "a.m4a"])
def test_a_stated_length_is_known_before_decoding(made, name):
    with open_native(path := made(name, *sine(300))) as audio:
        assert audio.frames == pytest.approx(2 * audio.rate, abs=1)
    if name != "a.m4a":
        path.write_bytes(path.read_bytes() * 2)
        with open_native(path) as audio:
            assert audio.frames == 0


def test_padding_is_no_damage_and_joined_mp4s_are_not_halved(made):
    mp3, m4a = made("a.mp3", *sine(300)), made("a.m4a", *sine(300))
    mp3.write_bytes(mp3.read_bytes() + bytes(100_000))
    assert len(read_audio(mp3)) / 16000 == pytest.approx(2, abs=0.05)
    m4a.write_bytes(m4a.read_bytes() * 2)
    with pytest.raises(BinshiftError, match="joined end to end"):
        read_audio(m4a)


def test_joined_mp3s_with_pictures_in_their_tags_and_other_rates(made, tmp_path):
    picture = np.random.default_rng(0).bytes(200_000)
    tag = b"ID3\3\0\0" + bytes(len(picture) >> shift & 127 for shift in (21, 14, 7, 0)) + picture
    first = made("a.mp3", *sine(300, rate=44100), "-ac", "2").read_bytes()
    second = made("b.mp3", *sine(500, rate=22050)).read_bytes()
    (path := tmp_path / "joined.mp3").write_bytes(first + b"TAG" + bytes(125) + tag + second)
    samples = read_audio(path)
    assert len(samples) / 16000 == pytest.approx(4, abs=0.15)
    assert (pitches(samples), pitches(samples[32000:])) == ({300}, {500})


@pytest.mark.parametrize(
    ("kind", "times", "expected"),
    [
        ("matroska", [5, 6.01, 6.99], [1, 2, 3]),
        ("matroska", [6, 7, 10], [0, 1, 2, 0, 0, 3]),
        ("matroska", [5, 5, 6], [1, 3]),
        ("ogg", [5, 0, 2], [1, 2, 0, 3]),
        ("ogg", [5, 5, 5], [1, 2, 3]),
        ("mpegts", [5, 900, 901], [1, 2, 3]),
    ],
)
def test_jitter_gaps_overlaps_and_new_clocks(kind, times, expected):
    runs = [Run(time, np.full((100, 1), n, np.float32)) for n, time in enumerate(times, 1)]
    samples = np.concatenate(list(follow_timestamps(runs, 100, 5, kind)))
    assert samples.ravel().tolist() == np.repeat(expected, 100).tolist()


@pytest.mark.parametrize(
    ("tags", "heard"),
    [
        ([], {300, 500, 700}),
        (["-metadata:s", "language=eng"], {300, 500, 700}),
        (["-metadata:s", "language=eng", "-metadata:s:1", "language=fra"], {300, 700}),
        (["-disposition:2", "comment"], {300, 500}),
        (["-disposition:0", "dub"], {500, 700}),
    ],
)
def test_all_tracks_are_heard_but_alternatives(made, tags, heard):
    inputs = (*sine(300), *sine(500, 3, 22050), *sine(700), "-map", "0", "-map", "1", "-map", "2")
    path = made("a.mkv", *inputs, "-c:a", "flac", "-ac:2", "2", *tags)
    assert pitches(read_audio(path)) == heard
    assert pitches(read_audio(path, track=2)) == {500}
    each = np.concatenate(list(read_channel_blocks(path, by_track=True)))
    assert [pitches(track) for track in each.T] == [{300}, {500}, {700}]
    assert len(each) == pytest.approx(3 * 16000, abs=5)
    with pytest.raises(BinshiftError, match=r"a\.mkv: no track 4: it has 3"):
        read_audio(path, track=4)


@pytest.mark.parametrize(("name", "limit"), [("a.mp3", 1e-6), ("a.m4a", 0.01), ("a.opus", 0.01)])
def test_batches_leave_no_seam_whatever_the_threads(made, monkeypatch, name, limit):
    quick = ("-aac_coder", "fast") if name == "a.m4a" else ("-compression_level", "5")
    path = made(name, *SWEEP, *quick)
    straight = read_audio(made("a.wav", "-i", path, "-c:a", "pcm_f32le"))
    monkeypatch.setattr(threads, "available_threads", lambda: 1)
    alone, before = read_audio(path), set(threading.enumerate())
    np.testing.assert_allclose(alone[:799_000], straight[:799_000], atol=limit)
    monkeypatch.setattr(threads, "available_threads", lambda: 3)
    model = replace(load_model(), needs_samples=True)
    recording = load_recording(path, model)
    np.testing.assert_array_equal(recording.mfcc, mfcc(alone, model.settings.mfcc))
    assert len(recording.samples) == len(alone)
    assert set(threading.enumerate()) <= before


def test_a_plain_file_has_one_track(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.zeros((1600, 2)), 16000)
    assert len(read_audio(path, track=1)) == 1600
    assert next(read_channel_blocks(path, by_track=True)).shape == (1600, 1)
    with pytest.raises(BinshiftError, match="no track 2: it has 1"):
        read_audio(path, track=2)

"""Every format gives the samples that went in, and every broken file says what is wrong."""

import io
import os
import struct
import subprocess
import threading
import tracemalloc

import numpy as np
import pytest
import soundfile

from binshift.errors import BinshiftError
from binshift.formats import audio
from binshift.formats.audio import read_audio, read_blocks, write_wav
from binshift.formats.audio_decoders import choose

SECONDS = 4


def tones(rate=16000, seconds=SECONDS):
    """The same sound at any rate, to serve as the reference for resampling."""
    time = np.arange(round(rate * seconds)) / rate
    swell = np.sin(np.pi * time / seconds) ** 2
    return 0.2 * swell * sum(np.sin(2 * np.pi * hz * time) for hz in (211, 523, 1409))


def error_db(samples):
    reference = tones()
    assert abs(len(samples) - len(reference)) < 1600
    size = min(len(samples), len(reference))
    return 20 * np.log10(np.std(samples[:size] - reference[:size]) / np.std(reference) + 1e-12)


def encoded(kind, subtype=None, rate=16000, samples=None):
    file = io.BytesIO()
    soundfile.write(file, tones(rate) if samples is None else samples, rate, subtype, format=kind)
    return file.getvalue()


def saved(tmp_path, data, name="sound"):
    (tmp_path / name).write_bytes(data)
    return tmp_path / name


@pytest.fixture
def ffmpeg(program, tmp_path):
    def convert(name, *options, before=()):
        words = [program("ffmpeg"), "-v", "error", *before, "-i", "-", *options, tmp_path / name]
        subprocess.run(words, input=encoded("WAV"), check=True)
        return tmp_path / name

    return convert


FORMATS = [
    *[("WAV", subtype, -70) for subtype in ("PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")],
    *[("WAV", subtype, -25) for subtype in ("PCM_U8", "ULAW", "ALAW", "IMA_ADPCM")],
    *[(kind, "PCM_16", -70) for kind in ("RF64", "W64", "AIFF", "AU", "FLAC", "NIST")],
    ("WAVEX", "PCM_24", -70),
    ("NIST", "ULAW", -25),
    ("MP3", None, -20),
    ("OGG", "VORBIS", -20),
    ("OGG", "OPUS", -15),
]


@pytest.mark.parametrize(("kind", "subtype", "limit"), FORMATS)
def test_content_decides_the_format_not_the_name(tmp_path, kind, subtype, limit):
    data = encoded(kind, subtype)
    samples = read_audio(saved(tmp_path, data, "wrong.raw"))
    assert samples.dtype == np.float32
    assert error_db(samples) < limit
    np.testing.assert_array_equal(read_audio(io.BytesIO(data)), samples)


@pytest.mark.parametrize(("kind", "subtype"), [form[:2] for form in FORMATS])
def test_a_truncated_file_is_named_as_such(tmp_path, capfd, kind, subtype):
    data = encoded(kind, subtype)
    with pytest.raises(BinshiftError, match=r"cut\.bin: the file is truncated"):
        read_audio(saved(tmp_path, data[: len(data) * 4 // 5], "cut.bin"))
    assert not capfd.readouterr().err


@pytest.mark.parametrize("rate", [8000, 11025, 22050, 44100, 48000, 96000, 192000])
def test_any_rate(tmp_path, rate):
    samples = read_audio(saved(tmp_path, encoded("WAV", "FLOAT", rate)))
    assert len(samples) == 16000 * SECONDS
    assert error_db(samples) < -70


def test_block_sizes_do_not_alter_resampling():
    samples = tones(44100).astype(np.float32)
    cuts = np.sort(np.random.default_rng(0).integers(len(samples), size=50))
    whole, pieces = (
        np.concatenate(list(audio.convert_blocks(blocks, 44100)))
        for blocks in ([samples], np.split(samples, cuts))
    )
    np.testing.assert_array_equal(pieces, whole)


@pytest.mark.parametrize("kind", ["MP3", "FLAC", "WAV"])
def test_no_seam_between_blocks(tmp_path, kind):
    path = saved(tmp_path, encoded(kind, samples=tones(seconds=40)))
    assert len(list(read_blocks(path))) > 2
    np.testing.assert_allclose(read_audio(path), soundfile.read(path)[0], atol=1e-5)


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (16000, 2), (48000, 3)])
def test_opus_agrees_with_libsndfile(tmp_path, rate, channels):
    samples = np.outer(tones(rate), np.linspace(1, 0.5, channels))
    path = saved(tmp_path, encoded("OGG", "OPUS", rate, samples))
    expected = read_audio(soundfile.read(path)[0], rate=rate)
    assert np.std(read_audio(path) - expected) < 0.15 * np.std(expected)


def test_a_damaged_ogg_page_is_not_skipped(tmp_path):
    data = bytearray(encoded("OGG", "OPUS"))
    data[len(data) // 2] ^= 1
    with pytest.raises(BinshiftError, match="damaged"):
        read_audio(saved(tmp_path, data))


def with_lengths(riff, data):
    wav = bytearray(encoded("WAV"))
    struct.pack_into("<I", wav, 4, riff)
    struct.pack_into("<I", wav, 40, data)
    return bytes(wav)


@pytest.mark.parametrize(
    ("riff", "data"),
    [
        pytest.param(0xFFFFFFFF, 0xFFFFFFFF, id="ffmpeg"),
        pytest.param(0x7FFFF024, 0x7FFFF000, id="sox"),
        pytest.param(0x80000024, 0x80000000, id="arecord"),
        pytest.param(0, 0, id="zeros"),
        pytest.param(36, 0, id="never closed"),
        pytest.param(0xFFFFFFFF, 0, id="zero data"),
        pytest.param(1036, 1000, id="stale or wrapped"),
    ],
)
def test_a_wav_is_read_to_its_end_whatever_its_header_guessed(tmp_path, riff, data):
    samples = read_audio(saved(tmp_path, with_lengths(riff, data)))
    np.testing.assert_array_equal(samples, read_audio(io.BytesIO(encoded("WAV"))))


@pytest.mark.parametrize("tag", [b"LIST", b"ID3\x03"])
def test_tags_after_the_samples_are_not_audio(tmp_path, tag):
    size, extra = 2 * 16000 * SECONDS, tag + struct.pack("<I", 9000) + bytes(9000)
    wav = with_lengths(36 + size + len(extra) * (tag == b"LIST"), size) + extra
    assert len(read_audio(saved(tmp_path, wav))) == 16000 * SECONDS


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "MP3"])
def test_a_named_pipe(tmp_path, kind):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[encoded(kind)])
    writer.start()
    assert error_db(read_audio(pipe)) < -20
    writer.join()


@pytest.mark.parametrize("name", ["a.m4a", "a.webm", "-it's a:b|$(c).m4a"])
def test_ffmpeg_formats(ffmpeg, name):
    path = ffmpeg(name)
    assert np.std(read_audio(path)) == pytest.approx(np.std(tones()), rel=0.05)
    np.testing.assert_array_equal(read_audio(io.BytesIO(path.read_bytes())), read_audio(path))


def test_times_in_a_video_are_the_players(ffmpeg):
    picture = ("-f", "lavfi", "-i", "color=s=16x16:r=1:d=6", "-itsoffset", "2")
    samples = read_audio(ffmpeg("a.mkv", "-c:a", "flac", "-c:v", "ffv1", before=picture))
    assert error_db(samples[32000:]) < -60
    with pytest.raises(BinshiftError, match="holds no audio"):
        read_audio(ffmpeg("mute.mkv", "-an", "-c:v", "ffv1", before=picture))


@pytest.mark.parametrize("form", [["a.m4a"], ["a.m4a", "-movflags", "faststart"], ["a.webm"]])
def test_truncated_ffmpeg_formats(ffmpeg, form):
    path = ffmpeg(*form)
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(BinshiftError, match="truncated"):
        read_audio(path)


@pytest.mark.parametrize("form", [("MP3",), ("OGG", "VORBIS"), ("OGG", "OPUS")])
def test_files_joined_with_cat_are_read_whole(tmp_path, form):
    samples = read_audio(saved(tmp_path, encoded(*form) * 3))
    assert len(samples) / 16000 == pytest.approx(3 * SECONDS, abs=0.5)


def test_an_mp3_without_a_length_is_read_whole(ffmpeg):
    loud_start = ("-af", "aeval=val(0)+lt(t\\,0.2)*random(0)", "-q:a", "2", "-write_xing", "0")
    assert len(read_audio(ffmpeg("a.mp3", *loud_start))) / 16000 == pytest.approx(SECONDS, abs=0.15)


def test_no_program_is_needed(ffmpeg, monkeypatch):
    path = ffmpeg("a.m4a")
    monkeypatch.setenv("PATH", "")
    assert error_db(read_audio(path)) < -20


@pytest.mark.parametrize(
    ("value", "named"), [(np.nan, "NaN"), (-np.inf, "infinite"), (1e25, r"1e\+25")]
)
def test_impossible_samples_are_named_with_their_time(tmp_path, value, named):
    samples = np.zeros((16000 * 20, 2))
    samples[16000 * 19, 1] = value
    with pytest.raises(BinshiftError, match=f"sound: the sample at 19.00 s is {named}"):
        read_audio(saved(tmp_path, encoded("WAV", "FLOAT", samples=samples)))


def test_what_cannot_be_read(tmp_path):
    shortened = encoded("NIST", "ULAW").replace(b"-s4 ulaw", b"-s27 ulaw,embedded-shorten-v2.00")
    for path, cause in [
        (saved(tmp_path, b"", "empty.wav"), "is empty"),
        (saved(tmp_path, b"some words\n", "text.wav"), "not audio|not WAV"),
        (saved(tmp_path, encoded("WAV")[:30], "header.wav"), "truncated"),
        (saved(tmp_path, shortened, "call.sph"), "sph2pipe"),
        (tmp_path / "absent.wav", "No such file"),
        (tmp_path, "directory"),
    ]:
        with pytest.raises(BinshiftError, match=f"{path.name}: .*({cause})"):
            read_audio(path)


def test_a_wav_without_samples_is_no_error(tmp_path):
    assert len(read_audio(saved(tmp_path, encoded("WAV", rate=44100, samples=np.empty(0))))) == 0


def test_limits_are_refused_before_any_block(tmp_path):
    path = saved(tmp_path, with_lengths(0xFFFFFFFF, 0xFFFFFFFF))
    os.truncate(path, 25 * 3600 * 32000)  # sparse
    with pytest.raises(BinshiftError, match="limit of 24 hours"):
        next(read_blocks(path))
    with pytest.raises(BinshiftError, match="sample rate of 100 Hz"):
        next(read_blocks(io.BytesIO(encoded("WAV", rate=100))))


def test_limits_stop_a_pipe(monkeypatch):
    monkeypatch.setattr(audio, "MAX_HOURS", 1 / 3600)
    with pytest.raises(BinshiftError, match="longer than the limit"):
        read_audio(io.BytesIO(with_lengths(0, 0)))
    monkeypatch.setattr(choose, "MAX_PIPED_BYTES", 100_000)
    with pytest.raises(BinshiftError, match="over the limit"):
        read_audio(io.BytesIO(encoded("AIFF")))


def test_memory_does_not_grow_with_length(tmp_path):
    path = saved(tmp_path, with_lengths(0, 0))
    os.truncate(path, 44 + 1800 * 32000)
    tracemalloc.start()
    count = sum(map(len, read_blocks(path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1800 * 16000
    assert peak < 8e6


def test_write_wav_clips_instead_of_wrapping(tmp_path):
    write_wav(tmp_path / "a.wav", np.array([0.5, 1.5, -1.5], np.float32))
    np.testing.assert_allclose(soundfile.read(tmp_path / "a.wav")[0], [0.5, 1, -1], atol=1e-4)


@pytest.mark.parametrize(
    "form",
    [("WAV",), ("WAVEX", "FLOAT"), ("RF64",), ("NIST",), ("FLAC",), ("MP3",), ("OGG", "OPUS")],
)
def test_fuzzed_files_give_samples_or_one_line(tmp_path, form):
    clean = np.frombuffer(encoded(*form, samples=tones(seconds=0.3)), np.uint8)
    random = np.random.default_rng(0)
    for _ in range(int(os.environ.get("BINSHIFT_FUZZ", 150))):
        data = clean[: random.choice([len(clean), random.integers(1, 200)], p=[0.8, 0.2])].copy()
        places = random.integers(min(len(data), 120), size=random.integers(1, 5))
        data[places] = random.choice([0, 1, 127, 255, random.integers(256)], len(places))
        try:
            samples = read_audio(saved(tmp_path, data.tobytes()))
        except BinshiftError as error:
            assert str(error).startswith(str(tmp_path)) and "\n" not in str(error)
        else:
            assert samples.ndim == 1 and np.isfinite(samples).all()


def test_a_list_of_16_bit_values_is_not_taken_for_silence():
    values = [0, 1200, -32768, 32767] * 100
    wanted = read_audio(np.array(values, np.int16))
    np.testing.assert_array_equal(read_audio(np.array(values)), wanted)
    np.testing.assert_array_equal(read_audio(np.array(values) << 16), wanted)


def test_a_channel_that_is_no_number_is_named():
    with pytest.raises(BinshiftError, match="no channel each"):
        read_audio(np.zeros((800, 2)), channel="each")

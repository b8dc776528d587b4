import subprocess

import numpy as np
import pytest
import soundfile

from binshift.accurate.fbank import THREE_D_SPEAKER, WESPEAKER, fbank
from binshift.features.mfcc import mfcc
from binshift.formats.archive import read_ark

SOUND = (np.random.default_rng(0).normal(size=8000).cumsum() * 20).astype(np.int16)
SAMPLES = SOUND.astype(np.float32) / 32768


def plain_fbank(samples, window):
    def mel(hertz):
        return 1127 * np.log(1 + hertz / 700)

    frames = np.lib.stride_tricks.sliding_window_view(samples.astype(float), 400)[::160]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames = frames - 0.97 * np.hstack([frames[:, :1], frames[:, :-1]])
    power = np.abs(np.fft.rfft(frames * window, 512)) ** 2
    corners, bins = np.linspace(mel(20), mel(8000), 82), mel(np.arange(257) * 16000 / 512)
    filters = np.array([np.interp(bins, corners[i : i + 3], [0, 1, 0]) for i in range(80)])
    return np.log(np.maximum(power @ filters.T, 2.0**-23))


def test_three_d_speaker_features_follow_the_formula():
    povey = (0.5 - 0.5 * np.cos(2 * np.pi * np.arange(400) / 399)) ** 0.85
    assert fbank(SAMPLES, THREE_D_SPEAKER) == pytest.approx(plain_fbank(SAMPLES, povey), abs=2e-3)


def test_wespeaker_features_follow_the_formula():
    # A frame's first sample is pre-emphasised with the one before it; Kaldi takes the same one.
    difference = np.abs(fbank(SAMPLES, WESPEAKER) - plain_fbank(SOUND, np.hamming(400)))
    assert difference.mean() < 0.01


@pytest.mark.parametrize(
    ("window", "convention"), [("povey", THREE_D_SPEAKER), ("hamming", WESPEAKER)]
)
def test_features_equal_kaldis(window, convention, program, tmp_path):
    soundfile.write(tmp_path / "a.wav", SOUND, 16000)
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    options = ["--dither=0", "--num-mel-bins=80", f"--window-type={window}"]
    words = [program("compute-fbank-feats"), *options, "scp:wav.scp", "ark:a.ark"]
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
    ours = fbank(SOUND / convention.full_scale, convention)
    assert np.abs(ours - dict(read_ark(tmp_path / "a.ark"))["a"]).mean() < 0.01


@pytest.mark.parametrize("length", [0, 399, 400, 559, 560, 8000])
def test_frames_match_the_mfccs(length):
    assert fbank(SAMPLES[:length], WESPEAKER).shape == (len(mfcc(SAMPLES[:length])), 80)

import numpy as np
import pytest
import python_speech_features

from binshift.features.mfcc import MfccSettings, MfccStream, mfcc


@pytest.fixture
def samples():
    rng = np.random.default_rng(0)
    tone = np.sin(2 * np.pi * 220 * np.arange(200_000) / 16000)
    return (0.2 * tone + 0.05 * rng.standard_normal(len(tone))).astype(np.float32)


@pytest.mark.parametrize(("filters", "ceps"), [(56, 56), (26, 13)])
def test_equals_python_speech_features(samples, filters, ceps):
    ours = mfcc(samples, MfccSettings(filters, ceps, remove_offset=False, dynamic_range=np.inf))
    theirs = python_speech_features.mfcc(
        samples.astype(float), numcep=ceps, nfilt=filters, lowfreq=60, highfreq=7600,
        ceplifter=0, appendEnergy=False, winfunc=np.hamming,
    )  # fmt: skip
    assert len(ours) == len(theirs) - 1  # it pads a last frame with zeros
    np.testing.assert_allclose(ours, theirs[:-1], atol=2e-3)


def test_chunking_changes_nothing(samples):
    cuts = np.sort(np.r_[0, 1, 2, np.random.default_rng(1).integers(0, len(samples), 300)])
    stream = MfccStream()
    chunked = np.concatenate([stream.push(chunk) for chunk in np.split(samples, cuts)])
    np.testing.assert_array_equal(chunked, mfcc(samples))


def test_level_moves_only_c0_and_an_offset_nothing(samples):
    plain = mfcc(samples)
    np.testing.assert_allclose(mfcc(samples * np.float32(1e-5))[:, 1:], plain[:, 1:], atol=2e-3)
    np.testing.assert_allclose(mfcc(samples + np.float32(0.3)), plain, atol=2e-3)


@pytest.mark.parametrize(("size", "frames"), [(0, 0), (399, 0), (400, 1), (560, 2)])
def test_short_and_silent_input(size, frames):
    features = mfcc(np.zeros(size, np.float32))
    assert features.shape == (frames, 56)
    assert np.isfinite(features).all()

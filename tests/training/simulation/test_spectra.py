import numpy as np
import pytest

from binshift.features.mfcc import MfccSettings, filterbank
from binshift.training.detector_examples import augmented_sounds, collect_examples, frequency_warps
from binshift.training.simulation.spectra import add_echo, perturb


@pytest.mark.parametrize("seed", range(3))
def test_an_echo_follows_its_sound_and_dies_as_in_a_room(seed):
    click = np.zeros((1, 30, 4), np.float32)
    click[0, 5] = 1
    heard = add_echo(click, np.random.default_rng(seed))[0, :, 0]
    np.testing.assert_array_equal(heard[:6], click[0, :6, 0])
    decibels_a_second = -10 * np.diff(np.log10(heard[6:])) * 50
    assert decibels_a_second == pytest.approx(decibels_a_second[0], rel=1e-3)
    assert 0.2 <= 60 / decibels_a_second[0] <= 0.9


@pytest.mark.parametrize("seed", range(5))
def test_perturbing_keeps_a_flat_spectrum_flat(seed):
    bent = perturb(np.full((7, 20), -3, np.float32), 40, np.random.default_rng(seed))
    np.testing.assert_allclose(bent, np.full((40, 20), -3), rtol=1e-5)


def test_a_warp_scales_all_frequencies_alike():
    octaves = np.log2(filterbank(MfccSettings()).argmax(axis=1))
    warps = frequency_warps(MfccSettings(), 0.2, np.random.default_rng(0))
    shifts = (octaves @ np.array(warps) - octaves)[:, 15:40]
    assert shifts.std(axis=1).max() < 0.05
    assert shifts.std() == pytest.approx(0.2, rel=0.2)
    assert not frequency_warps(MfccSettings(), 0, np.random.default_rng(0))


def test_added_sounds_change_the_detectors_inputs_and_not_its_targets():
    rng = np.random.default_rng(0)
    speaking = np.repeat([0, 1, 2, 0], 400)[:, None] >= [1, 2]
    examples = collect_examples([(rng.normal(size=(1600, 16)).astype(np.float32), speaking)] * 2)
    sounds = augmented_sounds([rng.normal(size=(50, 16)).astype(np.float32)], 5, rng)
    first, second = (examples.noisy(np.arange(400), sounds, rng) for _ in range(2))
    assert np.isfinite(first[0]).all() and not np.allclose(first[0], second[0])
    np.testing.assert_array_equal(first[1], np.repeat([[0, 0], [1, 0], [1, 1], [0, 0]], 100, 0))

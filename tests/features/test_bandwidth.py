import numpy as np
import pytest

from binshift.features.bandwidth import is_narrow
from binshift.features.mfcc import mfcc
from binshift.training.simulation.channels import at_level, telephone


@pytest.mark.parametrize("snr", [30, 40, 80])
@pytest.mark.parametrize("by_telephone", [False, True])
def test_a_caller_is_narrow_under_a_studios_noise(by_telephone, snr):
    rng = np.random.default_rng(snr)
    syllables = 10 ** (np.sin(np.arange(64_000) / 700) - 1)
    voice = (syllables * rng.normal(size=len(syllables))).astype(np.float32)
    voice = at_level(telephone(voice, rng) if by_telephone else voice, -25)
    hiss = at_level(rng.standard_normal(len(voice), np.float32), -25 - snr)
    assert is_narrow(mfcc(voice + hiss)) == by_telephone

import numpy as np
import pytest
from python_speech_features import get_filterbanks

from binshift.features.mfcc import MfccSettings, filterbank


@pytest.mark.parametrize("filters", [23, 56, 120])
@pytest.mark.parametrize(("low", "high"), [(0, 8000), (60, 7600), (300, 3400)])
def test_equals_python_speech_features(filters, low, high):
    ours = filterbank(MfccSettings(filters, 13, low, high))
    np.testing.assert_array_equal(ours, get_filterbanks(filters, 512, 16000, low, high))

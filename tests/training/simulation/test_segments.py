from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import gamma

from binshift.training.simulation.segments import SegmentSettings, cut_segments, hold_back


def test_lengths_follow_the_clipped_gamma():
    rng = np.random.default_rng(0)
    cuts = [c for _ in range(100) for c in cut_segments({"a": 999}, SegmentSettings(), rng)]
    lengths = np.array([cut.end - cut.start for cut in cuts])
    assert len(lengths) == 3300
    assert (lengths.min(), lengths.max()) == pytest.approx((0.7, 8))
    for seconds in 1, 2.5, 5:
        assert np.mean(lengths <= seconds) == pytest.approx(
            gamma.cdf(seconds, 3, 0, 2.5 / 3), abs=0.02
        )


@pytest.mark.parametrize("seed", range(20))
def test_segments_stay_inside_their_utterances_and_apart(seed):
    rng = np.random.default_rng(seed)
    seconds = {f"u{n}": rng.uniform(0, 7) for n in range(seed + 1)}
    cuts = cut_segments(seconds, SegmentSettings(), rng)
    assert all(0 <= start < end - 0.699 and end <= seconds[name] for name, start, end in cuts)
    assert all(a.utterance != b.utterance or a.end <= b.start for a, b in pairwise(cuts))


def test_training_keeps_every_second_rich_speaker():
    assert hold_back({"a": 9, "b": 8, "c": 7, "d": 6, "e": 5, "f": 4}, 2) == ["b", "d"]

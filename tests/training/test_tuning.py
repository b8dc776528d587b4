from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

from binshift.formats.config import read_config
from binshift.model import load_model
from binshift.scoring.der import Errors
from binshift.training.tuning import Outcome, TuningSettings, cautious_search, tune
from binshift.training.wccn import fit_wccn

TUNING = TuningSettings(("x+1",), count_penalty=0, least_gain=0.01, caution=1)


@dataclass(frozen=True)
class Point:
    x: int = 0


def test_a_gain_must_be_shared_by_several_recordings():
    def search(weights):
        return cautious_search(Point(), lambda p: [abs(p.x - 3) * np.array(weights)], TUNING).x

    assert search([50, 0, 0, 0]) == 0
    assert search([1, 2, 1, 0]) == 3


def test_a_small_set_counts_as_much_as_a_large_one(root):
    def example(best, slope):
        return SimpleNamespace(
            outcome=lambda s: Outcome(Errors(1000, slope * abs(s.bridge - best)), 1, 1)
        )

    start = replace(load_model().settings.diarization, bridge=55)
    shipped = read_config(TuningSettings, root / "conf/tuning.conf")
    assert tune([[example(55, 1)] * 50, [example(85, 2)] * 3, []], start, shipped).bridge == 85
    assert tune([[]], start, shipped) == start


def test_wccn_damps_the_direction_in_which_a_speaker_varies():
    rows = np.random.default_rng(0).normal(size=(2000, 8)) * [5, *[1] * 7]
    spread = (rows @ fit_wccn([rows], 4.0)).std(axis=0)
    assert spread[0] < 1.5 * spread[1:].mean()
    assert fit_wccn([rows[:20]], 4.0) is None

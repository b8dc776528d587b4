import numpy as np
import pytest

from binshift.features.bandwidth import is_narrow
from binshift.features.mfcc import mfcc
from binshift.training.simulation.conversation import (
    CONDITIONS,
    ConversationSettings,
    splice_conversation,
)
from binshift.training.simulation.effects import (
    Effects,
    apply_effects,
    parse_effects,
    random_effects,
)
from binshift.training.simulation.sounds import Sounds

NO_SOUNDS = Sounds({}, {}, {})


def hiss(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, int(seconds * 16000)).astype(np.float32)


def test_noise_is_added_at_the_stated_ratio():
    clean = hiss(2)
    added = apply_effects(clean, Effects(noise="generated", snr=13), NO_SOUNDS, "a") - clean
    assert 10 * np.log10(clean.var() / added.var()) == pytest.approx(13, abs=0.1)


@pytest.mark.parametrize("seed", range(6))
def test_random_effects_read_back_repeat_and_have_their_band(seed):
    condition = ("room", "telephone")[seed % 2]
    effects = random_effects(condition, 0.9, NO_SOUNDS, np.random.default_rng(seed))
    assert parse_effects(str(effects)) == effects
    first, second = (apply_effects(hiss(1.8), effects, NO_SOUNDS, "a") for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert len(first) == 32000
    assert is_narrow(mfcc(first)) == (condition == "telephone")


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_conversations_labels_are_where_its_sound_is(condition):
    voices = {name: [hiss(3, seed) for seed in range(4)] for name in "ab"}
    settings = ConversationSettings(1, (20, 20), (2,), (60, 60), 0.5, 0.3, 0.3, 0, 0.4)
    rng = np.random.default_rng(1)
    samples, turns = splice_conversation(voices, condition, 20, NO_SOUNDS, settings, rng)
    loud = samples[: len(samples) // 160 * 160].reshape(-1, 160).std(axis=1) > 0.003
    assert sorted(turns.speakers) == ["a", "b"]
    assert (loud == (turns.speaking(len(loud)) > 0)).mean() > 0.95

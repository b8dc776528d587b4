from collections import deque

import numpy as np
import pytest

from binshift.embedding.xvector import SpeakerNetwork
from binshift.embedding.xvector_training import NetworkTraining, train_network
from binshift.errors import BinshiftError
from binshift.formats.archive import read_ark, write_ark
from binshift.neural import network
from binshift.neural.storage import read_layers, write_layers
from binshift.speech.training import DetectorTraining, train_detector


@pytest.mark.parametrize("shape", [(12, 3), (2, 12, 3)])
def test_gradients_equal_finite_differences(shape):
    rng = np.random.default_rng(0)
    layers = [layer.astype(float) for layer in network.random_layers(3, 4, 3, 2, rng)]
    inputs, error = rng.normal(size=shape), rng.normal(size=(*shape[:-1], 2))
    gradients = network.backward(layers, network.forward(layers, inputs), error)
    before = (network.logits(layers, inputs) * error).sum()
    for layer, gradient in zip(layers, gradients, strict=True):
        step = rng.normal(0, 1e-7, layer.shape)
        layer += step
        change = (network.logits(layers, inputs) * error).sum() - before
        layer -= step
        assert change == pytest.approx((gradient * step).sum(), rel=1e-3)


def test_the_detector_learns_what_needs_context():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(6000, 2)).astype(np.float32)
    targets = (np.roll(inputs, 2, axis=0) > 0).astype(np.float32)
    updates = train_detector(inputs, targets, DetectorTraining(16, 2, 200, 0.05, 0.01), rng)
    layers = deque(updates, maxlen=1)[0][1]
    assert ((network.logits(layers, inputs) > 0) == targets).mean() > 0.95


def test_the_speaker_network_separates_voices_that_it_has_not_heard():
    rng = np.random.default_rng(0)

    def speak(voice):  # a voice is how much each filter moves, which a mean can't show
        return (voice * rng.normal(size=(200, 10))).astype(np.float32)

    voices = np.exp(rng.normal(0, 0.4, (70, 10)))
    settings = NetworkTraining(24, 1, 48, 12, 120, 0.04, 0.05, 24, 0.1, 0.2, 1, 0.1, (10, 25), 1)
    sessions, noise = [speak(voice) for voice in voices[:60]], speak(np.ones(10))
    model = deque(train_network(sessions, np.arange(60), noise, settings, rng), maxlen=1)[0][1]
    first, second = (model.embed([speak(voice) for voice in voices[60:]]) for _ in range(2))
    assert ((first @ second.T).argmax(axis=1) == np.arange(10)).sum() >= 9


def test_a_pieces_vector_does_not_depend_on_its_neighbours():
    rng = np.random.default_rng(0)
    model = SpeakerNetwork(
        [*network.random_layers(15, 8, 3, 6, rng), network.random_layer(12, 4, rng)]
    )
    pieces = [rng.normal(size=(size, 5)).astype(np.float32) for size in rng.integers(1, 60, 30)]
    alone = [model.embed([piece])[0] for piece in pieces]
    np.testing.assert_allclose(model.embed(pieces), alone, atol=1e-5)


def test_an_archive_that_lost_its_last_layer_is_refused(tmp_path):
    path = tmp_path / "network.ark"
    write_layers(path, network.random_layers(3, 4, 2, 2, np.random.default_rng(0)))
    assert len(read_layers(path)) == 4
    write_ark(path, dict(list(read_ark(path))[:-1]))
    with pytest.raises(BinshiftError, match="not a whole network"):
        read_layers(path)

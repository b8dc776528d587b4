from collections import deque

import numpy as np
import pytest

from binshift.embedding.xvector import SpeakerNetwork
from binshift.errors import BinshiftError
from binshift.formats.archive import read_ark, write_ark
from binshift.neural import network, spectral
from binshift.neural.storage import read_layers, write_layers
from binshift.training.detector import Batch, DetectorTraining, train_detector
from binshift.training.xvector import NetworkTraining, train_network


@pytest.mark.parametrize("shape", [(12, 3), (2, 12, 3)])
def test_gradients_equal_finite_differences(shape):
    rng = np.random.default_rng(0)
    layers = [layer.astype(float) for layer in network.random_layers(3, 4, 3, 2, rng)]
    inputs, error = rng.normal(size=shape), rng.normal(size=(*shape[:-1], 2))
    gradients, _ = network.backward(layers, network.forward(layers, inputs), error)
    before = (network.logits(layers, inputs) * error).sum()
    for layer, gradient in zip(layers, gradients, strict=True):
        step = rng.normal(0, 1e-7, layer.shape)
        layer += step
        change = (network.logits(layers, inputs) * error).sum() - before
        layer -= step
        assert change == pytest.approx((gradient * step).sum(), rel=1e-3)


@pytest.mark.parametrize("filters", [12, 15, 38])
def test_layers_along_frequency_equal_the_plain_sums_and_their_differences(filters):
    rng = np.random.default_rng(0)
    layers = [layer.astype(float) for layer in spectral.random_layers((3, 4), rng)]
    spectra, error = rng.normal(size=(5, 3, filters)), rng.normal(size=(5, 2))
    following = rng.normal(size=(3 * filters + spectral.num_patterns(layers, filters) + 1, 2))
    trace = spectral.forward(layers, spectra.reshape(5, -1), spectra.reshape(5, -1))

    def slide(values, size, layer):
        places = range(0, values.shape[1] - size + 1, 2)
        sums = [values[:, p : p + size].reshape(5, -1) @ layer[:-1] + layer[-1] for p in places]
        return np.stack(sums, axis=1).clip(0)

    def loss():
        patterns = slide(slide(spectra.swapaxes(1, 2), 6, 4 * layers[0]), 4, layers[1])
        seen = np.hstack([spectra.reshape(5, -1), patterns.reshape(5, -1)])
        return (seen @ following[:-1] * error).sum()

    before = loss()
    assert (trace.output @ following[:-1] * error).sum() == pytest.approx(before)
    gradients = spectral.backward(layers, trace, following, error)
    for layer, gradient in zip(layers, gradients, strict=True):
        layer += 1e-8 * gradient
        assert loss() - before == pytest.approx(1e-8 * (gradient**2).sum(), rel=1e-3)
        layer -= 1e-8 * gradient


def test_the_detector_learns_what_needs_context():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(6000, 2)).astype(np.float32)
    targets = (np.roll(inputs, 2, axis=0) > 0).astype(np.float32)
    settings = DetectorTraining(16, 2, 200, 0.05, 0.01)
    updates = train_detector(lambda r: Batch(inputs[r], targets[r]), len(inputs), settings, rng)
    layers = deque(updates, maxlen=1)[0][1]
    assert ((network.logits(layers, inputs) > 0) == targets).mean() > 0.95


def test_the_speaker_network_separates_voices_that_it_has_not_heard():
    rng = np.random.default_rng(0)

    def speak(voice):  # a voice is how much each filter moves, which a mean can't show
        return (voice * rng.normal(size=(200, 14))).astype(np.float32)

    voices = np.exp(rng.normal(0, 0.4, (70, 14)))
    sizes = (2, 2), 24, 1, 48, 12
    settings = NetworkTraining(
        *sizes, 120, 0.04, 0.05, 20, 0.05, 0.5, 0.1, 0.2, 1, 0.1, 0.1, (10, 25), 1
    )
    heard, noise = [speak(voice) for voice in voices[:60]], speak(np.ones(14))
    model = deque(train_network(heard, noise, settings, rng), maxlen=1)[0][1]
    first, second = (model.embed([speak(voice) for voice in voices[60:]]) for _ in range(2))
    assert ((first @ second.T).argmax(axis=1) == np.arange(10)).sum() >= 9


def test_a_subsegments_vector_does_not_depend_on_its_neighbours():
    rng = np.random.default_rng(0)
    front = spectral.random_layers((2, 3), rng)
    trunk = network.random_layers(3 * 14 + spectral.num_patterns(front, 14), 8, 3, 6, rng)
    model = SpeakerNetwork([*trunk, network.random_layer(12, 4, rng)], front)
    subsegments = [
        rng.normal(size=(size, 14)).astype(np.float32) for size in rng.integers(1, 60, 30)
    ]
    alone = [model.embed([subsegment])[0] for subsegment in subsegments]
    np.testing.assert_allclose(model.embed(subsegments), alone, atol=1e-5)


def test_an_archive_that_lost_its_last_layer_is_refused(tmp_path):
    path = tmp_path / "network.ark"
    write_layers(path, network.random_layers(3, 4, 2, 2, np.random.default_rng(0)))
    assert len(read_layers(path)) == 4
    write_ark(path, dict(list(read_ark(path))[:-1]))
    with pytest.raises(BinshiftError, match="not a whole network"):
        read_layers(path)

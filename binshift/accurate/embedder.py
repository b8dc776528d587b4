"""A WeSpeaker or 3D-Speaker network as an embedder."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from binshift.accurate.fbank import THREE_D_SPEAKER, WESPEAKER, fbank
from binshift.accurate.network import Network
from binshift.core.arrays import Floats, Ints, Mask, Spans, unit
from binshift.core.threads import map_threads
from binshift.embedding.embedder import spoken_frames
from binshift.features.spectrum import STEP, WINDOW
from binshift.recording import Recording

DEFAULT_EMBEDDER = (
    "csukuangfj/speaker-embedding-models/"
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
)

# The toolkits' export scripts name the input differently, and so do sherpa-onnx's and
# Transformers.js's copies. Nothing else in a file tells which window it was trained with.
_CONVENTIONS = {
    "feats": WESPEAKER,
    "input_features": WESPEAKER,
    "feature": THREE_D_SPEAKER,
    "x": THREE_D_SPEAKER,
}
_LEVEL = 0.05  # of ordinary speech; far quieter audio would sink into the features' floor
_MIN_FRAMES = 30  # the networks' strides leave nothing to pool in much less
_LENGTH_STEP = 10  # lengths are rounded down to this, so that they fill batches without padding
_BATCH_FRAMES = 800  # larger batches leave the cache, and are no faster


@dataclass(frozen=True)
class NetworkEmbedder:
    network: Network
    max_frames: int = 300

    def embed(self, recording: Recording, spans: Spans, speech: Mask | None = None) -> Floats:
        """A vector of unit length for each span, from the middle of its speech."""
        samples = recording.samples
        assert samples is not None
        chosen = [self._frames(start, end, speech) for start, end in spans]
        sizes = np.array([len(frames) for frames in chosen])
        batches = []
        for size in np.unique(sizes)[::-1]:
            alike = np.flatnonzero(sizes == size)
            batches += np.array_split(alike, -(-len(alike) // max(1, _BATCH_FRAMES // size)))

        def embed_batch(batch: Ints) -> Floats:
            return self._run(np.stack([self._features(samples, chosen[i]) for i in batch]))

        order = map(int, chain.from_iterable(batches))
        vectors = dict(zip(order, chain(*map_threads(embed_batch, batches)), strict=True))
        return np.array([vectors[i] for i in range(len(spans))], np.float32)

    def signature(self) -> Floats:
        """The embedding of a fixed sound. It is the same for every export of the same weights."""
        time = np.arange(33_000) / 16_000
        phase = 2 * np.pi * (110 * time + 30 * time**2)
        sound = sum(np.sin(k * phase) * np.sin(k * time) ** 2 / k for k in range(1, 40))
        return self._run(self._features(np.asarray(sound), np.arange(200))[None])[0]

    def _frames(self, start: int, end: int, speech: Mask | None) -> Spans:
        frames = spoken_frames(start, max(end, start + 1), speech)
        size = max(_MIN_FRAMES, min(len(frames), self.max_frames) // _LENGTH_STEP * _LENGTH_STEP)
        return np.resize(frames[max(0, len(frames) - size) // 2 :], size)

    def _features(self, samples: Floats, frames: Spans) -> Floats:
        first, last = frames.min(), frames.max()
        sound = np.zeros((last - first) * STEP + WINDOW, np.float32)
        part = samples[first * STEP :][: len(sound)]
        sound[: len(part)] = part
        sound *= _LEVEL / (sound.std() or 1)
        features = fbank(sound, _CONVENTIONS[self.network.input_name])[frames - first]
        return features - features.mean(axis=0)

    def _run(self, features: Floats) -> Floats:
        vectors = self.network(features)
        if vectors.ndim != 2 or len(vectors) != len(features) or not np.isfinite(vectors).all():
            raise self.network.wrong("doesn't give one vector of numbers for each subsegment")
        return unit(vectors)


def open_embedder(source: str | None = None) -> NetworkEmbedder:
    kind = "a speaker-embedding network exported by WeSpeaker or 3D-Speaker"
    network = Network(source or DEFAULT_EMBEDDER, "--embedder", kind)
    if len(network.input_shape) != 3 or network.input_shape[2] != 80:
        raise network.wrong(f"takes {network.input_shape}, not [batch, frames, 80 filters]")
    if network.input_name not in _CONVENTIONS:
        raise network.wrong(f"its input's name, {network.input_name!r}, tells of no known features")
    return NetworkEmbedder(network)

"""From audio to a Recording, a block at a time: hours of samples are never held at once."""

import math

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.features.mfcc import MfccStream
from binshift.formats.audio import Audio, Progress, read_blocks, read_channel_blocks
from binshift.model import Model
from binshift.recording import Recording


def load_recording(
    source: Audio,
    model: Model,
    channel: int | None = None,
    rate: int | None = None,
    progress: Progress | None = None,
    track: int | None = None,
) -> Recording:
    """The down-mix or one channel of a source, as `model` needs it."""
    builder = _Builder(model)
    for block in read_blocks(source, channel, rate, progress, track):
        builder.push(block)
    return builder.finish()


def load_channels(
    source: Audio,
    model: Model,
    rate: int | None = None,
    progress: Progress | None = None,
    by_track: bool = False,
    track: int | None = None,
) -> list[Recording]:
    """Each channel as a recording of its own, in one pass."""
    builders = [_Builder(model)]
    for block in read_channel_blocks(source, rate, progress):
        builders += [_Builder(model) for _ in range(block.shape[1] - len(builders))]
        for builder, samples in zip(builders, block.T, strict=True):
            builder.push(samples)
    return [builder.finish() for builder in builders]


class _Builder:
    """Collects in bytearrays, which grow in place; joining blocks would double the memory."""

    def __init__(self, model: Model) -> None:
        self._settings = model.settings.mfcc
        self._stream = MfccStream(self._settings)
        self._mfcc = bytearray()
        self._samples = _CompactSamples() if model.needs_samples else None
        self._count = 0

    def push(self, samples: Floats) -> None:
        self._mfcc += self._stream.push(samples).data
        self._count += len(samples)
        if self._samples is not None:
            self._samples.push(samples)

    def finish(self) -> Recording:
        mfcc = np.frombuffer(self._mfcc, np.float32).reshape(-1, self._settings.num_ceps)
        samples = None if self._samples is None else self._samples.view()
        return Recording(mfcc, samples, self._count / SAMPLE_RATE)


class _CompactSamples:
    """16 bits a sample, scaled by a power of two to fit the peak, so quiet audio loses nothing."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._exponent = -100  # every sample so far is under 2 to this power

    def push(self, samples: Floats) -> None:
        peak = float(np.abs(samples).max(initial=0))
        if peak >= 2.0**self._exponent:
            exponent = math.frexp(peak)[1]
            stored = self.view()
            np.multiply(stored, 2.0 ** (self._exponent - exponent), out=stored, casting="unsafe")
            del stored  # A bytearray can't grow while it is viewed.
            self._exponent = exponent
        self._data += (samples * 2.0 ** (15 - self._exponent)).astype(np.int16).data

    def view(self) -> np.ndarray:
        return np.frombuffer(self._data, np.int16)

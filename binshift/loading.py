"""From audio to a Recording, a block at a time: hours of samples are never held at once."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.core.threads import map_threads
from binshift.features.mfcc import mfcc
from binshift.features.spectrum import STEP, WINDOW
from binshift.formats.audio import Audio, Progress, read_blocks, read_channel_blocks
from binshift.formats.audio_blocks import Samples, block_frames
from binshift.model import Model
from binshift.recording import HalfPrecision, Recording

MAX_THREADS = 4  # More would wait for the reading.
FULL_PRECISION_SECONDS = 2 * 3600  # The features of a longer recording take half the memory.


def load_recording(
    source: Audio,
    model: Model,
    channel: int | None = None,
    rate: int | None = None,
    progress: Progress | None = None,
    track: int | None = None,
) -> Recording:
    """The down-mix or one channel of a source, as `model` needs it."""
    with closing(read_blocks(source, channel, rate, progress, track)) as blocks:
        return _load((block[:, None] for block in blocks), model)[0]


def load_channels(
    source: Audio,
    model: Model,
    rate: int | None = None,
    progress: Progress | None = None,
    by_track: bool = False,
    track: int | None = None,
) -> list[Recording]:
    """Each channel, or each track's down-mix, as a recording of its own, in one pass."""
    with closing(read_channel_blocks(source, rate, progress, by_track, track)) as blocks:
        return _load(blocks, model)


def _load(blocks: Iterable[Samples], model: Model) -> list[Recording]:
    """A recording for each column. Features are computed while later blocks are decoded."""

    def features(excerpt: _Excerpt) -> tuple[_Excerpt, list[Floats]]:
        repeated = 1 if excerpt.overlap else 0
        return excerpt, [mfcc(one, model.settings.mfcc)[repeated:] for one in excerpt.samples.T]

    builders = [_Builder(model)]
    with closing(map_threads(features, _excerpts(blocks), MAX_THREADS)) as results:
        for (samples, overlap), cepstra in results:
            builders += [_Builder(model) for _ in range(len(cepstra) - len(builders))]
            for column, builder in enumerate(builders):
                builder.push(samples[overlap:, column], cepstra[column])
    return [builder.finish() for builder in builders]


class _Excerpt(NamedTuple):
    samples: Samples
    overlap: int  # with the excerpt before


def _excerpts(blocks: Iterable[Samples]) -> Iterator[_Excerpt]:
    """Each starts with the last frame of the one before, which gives pre-emphasis its history."""
    held, size, overlap = [], 0, 0
    for block in blocks:
        held.append(block)
        size += len(block)
        if size >= max(block_frames(block.shape[1]), SAMPLE_RATE):
            joined = np.concatenate(held)
            yield _Excerpt(joined, overlap)
            size = overlap = WINDOW + (size - WINDOW) % STEP
            held = [joined[-overlap:]]
    if held:
        yield _Excerpt(np.concatenate(held), overlap)


class _Builder:
    """Collects in bytearrays, which grow in place; joining blocks would double the memory."""

    def __init__(self, model: Model) -> None:
        self._settings = model.settings.mfcc
        self._mfcc = bytearray()
        self._type: type[np.floating] = np.float32
        self._samples = _CompactSamples() if model.needs_samples else None
        self._count = 0

    def push(self, samples: Floats, cepstra: Floats) -> None:
        self._count += len(samples)
        if self._type is np.float32 and self._count > FULL_PRECISION_SECONDS * SAMPLE_RATE:
            self._type = np.float16
            self._mfcc = bytearray(np.frombuffer(self._mfcc, np.float32).astype(np.float16).data)
        self._mfcc += cepstra.astype(self._type, copy=False).data
        if self._samples is not None:
            self._samples.push(samples)

    def finish(self) -> Recording:
        cepstra = np.frombuffer(self._mfcc, self._type).reshape(-1, self._settings.num_ceps)
        if self._type is np.float16:
            cepstra = cepstra.view(HalfPrecision)
        samples = None if self._samples is None else self._samples.view()
        return Recording(cepstra, samples, self._count / SAMPLE_RATE)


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

"""Any audio in, 16 kHz mono float32 out, a block at a time."""

import io
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.errors import BinshiftError, describe
from binshift.formats.atomic import atomic_path
from binshift.formats.audio_blocks import Decoded, Samples, block_frames
from binshift.formats.audio_decoders.choose import Source, open_audio
from binshift.formats.audio_downmix import Downmix
from binshift.formats.audio_tracks import Track, check_track

LOWEST_RATE, HIGHEST_RATE = 4000, 768_000
MAX_CHANNELS = 1024
MAX_HOURS = 24
LOUDEST_BLOCK = 1e30  # Sum of squares; a louder one would overflow float32 in its spectrum.
AUDIO_SUFFIXES = frozenset({
    ".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".sph", ".aif", ".aiff", ".au", ".caf",
    ".w64", ".rf64", ".m4a", ".m4b", ".aac", ".amr", ".wma",
    ".mp4", ".m4v", ".mkv", ".mka", ".mov", ".avi", ".webm", ".3gp", ".flv", ".wmv", ".mpg", ".mts",
})  # fmt: skip

Audio = Source | NDArray[Any]
Progress = Callable[[float, float], None]  # seconds read, and in all (0 if unknown)


def read_blocks(
    source: Audio,
    channel: int | None = None,
    rate: int | None = None,
    progress: Progress | None = None,
    track: int | None = None,
) -> Generator[Samples]:
    """Yield the down-mix, or one channel (the first is 1), of any audio.

    `track` chooses one audio track (the first is 1) in place of all that aren't alternatives.
    `source` is a path, a binary file, "-" for standard input, or an array of samples at `rate`.
    """
    with open_native(source, rate, progress, track) as audio:
        yield from convert_blocks(one_channel(audio, channel), audio.rate)


def read_channel_blocks(
    source: Audio,
    rate: int | None = None,
    progress: Progress | None = None,
    by_track: bool = False,
    track: int | None = None,
) -> Generator[Samples]:
    """Like `read_blocks`, but with a column for each channel, or for each track's down-mix."""
    with open_native(source, rate, progress, "each" if by_track else track) as audio:
        yield from convert_blocks(_mix_each_track(audio) if by_track else audio.blocks, audio.rate)


def read_audio(
    source: Audio, channel: int | None = None, rate: int | None = None, track: int | None = None
) -> Samples:
    """The whole of `read_blocks` in one array."""
    return np.concatenate(
        [np.empty(0, np.float32), *read_blocks(source, channel, rate, track=track)]
    )


def convert_blocks(blocks: Iterable[Samples], rate: int) -> Iterator[Samples]:
    """Bring blocks at `rate` to 16 kHz. Their sizes don't alter the samples."""
    _check_rate(rate)
    blocks = iter(blocks)
    if rate == SAMPLE_RATE:
        yield from blocks
    elif (first := next(blocks, None)) is not None:
        resampler = soxr.ResampleStream(rate, SAMPLE_RATE, first.shape[1] if first.ndim > 1 else 1)
        yield from map(resampler.resample_chunk, chain([first], blocks))
        yield resampler.resample_chunk(first[:0], last=True)


def write_wav(path: str | Path, samples: Floats) -> None:
    """Write 16 kHz samples as 16-bit WAV."""
    _write(path, samples, "WAV")


def write_flac(path: str | Path, samples: Floats) -> None:
    _write(path, samples.clip(-1, 1), "FLAC")


def _write(path: str | Path, samples: Floats, kind: str) -> None:
    encoded = io.BytesIO()  # libsndfile would swallow a full disk's error.
    soundfile.write(encoded, samples, SAMPLE_RATE, "PCM_16", format=kind)
    with atomic_path(path) as temporary:
        temporary.write_bytes(encoded.getvalue())


def source_name(source: Audio) -> str:
    """What messages call a source."""
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "audio"


@contextmanager
def open_native(
    source: Audio, rate: int | None = None, progress: Progress | None = None, track: Track = None
) -> Iterator[Decoded]:
    """Audio at its own rate, with the chosen tracks' channels side by side. Errors name it."""
    try:
        if isinstance(source, np.ndarray):
            check_track(track, 1)
            yield _checked(_split_array(source, SAMPLE_RATE if rate is None else rate), progress)
        elif rate is not None:
            raise BinshiftError("a file states its own sample rate; give one only with samples")
        else:
            with open_audio(source, track) as audio:
                yield _checked(audio, progress)
    except BinshiftError as error:
        raise BinshiftError(f"{source_name(source)}: {error}") from None
    except OSError as error:
        name = source_name(source)
        other = error.filename is not None and Path(error.filename) != Path(name)
        cause = describe(error) if other else error.strerror or error
        raise BinshiftError(f"{name}: {cause}") from None


def _split_array(samples: NDArray[Any], rate: int) -> Decoded:
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu" or rate != int(rate):
        found = f"{samples.dtype} of shape {samples.shape} at {rate} Hz"
        raise BinshiftError(
            f"expected real samples in one or two dimensions at a whole rate, not {found}"
        )
    if samples.ndim == 1:
        samples = samples[:, None]
    elif 0 < samples.shape[0] < samples.shape[1] or samples.shape[1] == 0:
        samples = samples.T  # channels first, as librosa and torchaudio have them
    middle, scale = 0.0, 1.0
    if samples.dtype.kind != "f" and samples.itemsize == 8:  # as from a list; no audio fills them
        scale = max(2.0**15, float(samples.max(initial=0)), -float(samples.min(initial=0)))
    elif samples.dtype.kind != "f":
        scale = 2.0 ** (8 * samples.itemsize - 1)
        middle = scale if samples.dtype.kind == "u" else 0.0
    frames, channels = samples.shape
    step = block_frames(max(channels, 1))
    parts = (samples[start : start + step] for start in range(0, frames, step))
    blocks = ((part.astype(np.float32, order="C") - middle) / scale for part in parts)
    return Decoded(int(rate), channels, frames, blocks)


def _checked(audio: Decoded, progress: Progress | None) -> Decoded:
    """Refuse what is past the limits: at once if the header tells, or else when it shows."""
    _check_rate(audio.rate)
    if not 1 <= audio.channels <= MAX_CHANNELS:
        raise BinshiftError(f"{audio.channels:,} channels; the limit is {MAX_CHANNELS:,}")

    def check_length(frames: int) -> None:
        if frames > MAX_HOURS * 3600 * audio.rate:
            raise BinshiftError(f"longer than the limit of {MAX_HOURS} hours; split it")

    def blocks() -> Iterator[Samples]:
        done, total = 0, audio.frames / audio.rate or audio.seconds
        for block in audio.blocks:
            if not np.vdot(flat := block.ravel("K"), flat) < LOUDEST_BLOCK:
                worst = int(np.abs(block).argmax())  # A NaN counts as the largest.
                value, when = (
                    float(block.flat[worst]),
                    (done + worst // audio.channels) / audio.rate,
                )
                kind = "NaN" if np.isnan(value) else "infinite" if np.isinf(value) else f"{value:g}"
                raise BinshiftError(f"the sample at {when:.2f} s is {kind}")
            done += len(block)
            check_length(done)
            if progress:
                progress(done / audio.rate, total and max(total, done / audio.rate))
            yield block

    check_length(audio.frames)
    return replace(audio, blocks=blocks())


def _check_rate(rate: int) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        limits = f"{LOWEST_RATE:,} to {HIGHEST_RATE:,}"
        raise BinshiftError(f"the sample rate of {rate:,} Hz is outside the limits, {limits}")


def _mix_each_track(audio: Decoded) -> Iterator[Samples]:
    widths = audio.tracks or (audio.channels,)
    mixers = [Downmix(audio.rate, width) for width in widths]
    for block in audio.blocks:
        tracks = np.split(block, np.cumsum(widths[:-1], dtype=int), axis=1)
        yield np.column_stack([mix(part) for mix, part in zip(mixers, tracks, strict=True)])


def one_channel(audio: Decoded, channel: int | None) -> Iterator[Samples]:
    """The down-mix, or one channel, at the audio's own rate."""
    if channel is None:
        if audio.channels > 1:
            return map(Downmix(audio.rate, audio.channels), audio.blocks)
        channel = 1
    if channel not in range(1, audio.channels + 1):
        raise BinshiftError(f"no channel {channel}: it has {audio.channels}, numbered from 1")
    return (np.ascontiguousarray(block[:, channel - 1]) for block in audio.blocks)

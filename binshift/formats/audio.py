"""Any audio in, 16 kHz mono float32 out, a block at a time."""

import io
import os
import sys
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from binshift.errors import BinshiftError

SAMPLE_RATE = 16_000
AUDIO_SUFFIXES = frozenset(
    ".wav .flac .mp3 .ogg .oga .opus .sph .aif .aiff .au .caf .w64 .rf64 .m4a .m4b .aac .amr .wma"
    " .mp4 .m4v .mkv .mka .mov .avi .webm .3gp".split()
)

Source = str | os.PathLike[str] | BinaryIO


def read_blocks(source: Source, channel: int | None = None) -> Iterator[NDArray[np.float32]]:
    """Yield the audio of a path, a binary file or "-"; channels count from 1."""
    file = io.BytesIO(sys.stdin.buffer.read()) if source == "-" else source
    try:
        with soundfile.SoundFile(file) as sound:
            resampler = soxr.ResampleStream(sound.samplerate, SAMPLE_RATE, 1)
            for block in sound.blocks(1 << 18, dtype="float32", always_2d=True):
                mono = block.mean(axis=1) if channel is None else block[:, channel - 1].copy()
                yield mono if sound.samplerate == SAMPLE_RATE else resampler.resample_chunk(mono)
            if sound.samplerate != SAMPLE_RATE:
                yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
    except soundfile.LibsndfileError as error:
        raise BinshiftError(f"{source}: {error.error_string}") from None


def read_audio(source: Source, channel: int | None = None) -> NDArray[np.float32]:
    """The whole of `read_blocks` in one array."""
    return np.concatenate([np.empty(0, np.float32), *read_blocks(source, channel)])


def write_wav(path: str | os.PathLike[str], samples: NDArray[np.float32]) -> None:
    """Write 16 kHz samples as 16-bit WAV."""
    soundfile.write(path, samples, SAMPLE_RATE, "PCM_16", format="WAV")

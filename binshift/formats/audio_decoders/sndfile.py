"""FLAC, Vorbis, SPHERE, AIFF and the rest of libsndfile, which takes truncated files for short."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import soundfile

from binshift.errors import BinshiftError
from binshift.formats.audio_decoders.decoded import (
    Decoded,
    Samples,
    block_frames,
    bytes_missing,
    cut_short,
)
from binshift.formats.audio_decoders.wav import is_placeholder

# How libsndfile's log notes a length field that the file doesn't bear out.
WRONG_LENGTH = re.compile(r"(?:data|SSND|Data Size|riff) *: (\d+) \(should be (\d+)\)")
SPHERE_LENGTH = re.compile(rb"(?s)NIST_1A.{0,1000}?sample_count -i (\d{1,15})")
LONGEST_BARE_HEADER = 2048


class ForwardSoundFile(soundfile.SoundFile):
    """Stops soundfile from seeking after every read, which restarts a lossy decoder."""

    def seekable(self) -> bool:
        return False


@contextmanager
def decode(file: IO[bytes], head: bytes) -> Iterator[Decoded | None]:
    """None if libsndfile can't read the file, which is unbuffered and at its start."""
    try:
        sound = ForwardSoundFile(os.dup(file.fileno()))  # It closes its own, even on failure.
    except soundfile.LibsndfileError:
        yield None
        return
    with sound:
        _check_header(sound, head)
        if not sound.frames and len(head) > LONGEST_BARE_HEADER:  # a zero that means "unknown"
            yield None
        else:
            frames = 0 if sound.frames == sys.maxsize else sound.frames
            yield Decoded(sound.samplerate, sound.channels, frames, _read_blocks(sound, frames))


def _check_header(sound: soundfile.SoundFile, head: bytes) -> None:
    for declared, held in (map(int, pair) for pair in WRONG_LENGTH.findall(sound.extra_info)):
        if held + 8 < declared and not is_placeholder(declared):
            raise bytes_missing(held, declared)
    # Some SPHERE writers count the samples of one channel, and some those of all.
    count = int(sphere[1]) if (sphere := SPHERE_LENGTH.match(head)) else 0
    if sound.frames < count != sound.frames * sound.channels:
        raise cut_short(sound.frames, count, sound.samplerate)


def _read_blocks(sound: soundfile.SoundFile, frames: int) -> Iterator[Samples]:
    done = 0
    try:
        while len(block := sound.read(block_frames(sound.channels), "float32", always_2d=True)):
            done += len(block)
            yield block
    except soundfile.LibsndfileError as error:
        where = f"after {done / sound.samplerate:.0f} s ({error.error_string})"
        raise BinshiftError(f"the file is truncated or damaged {where}") from None
    if done < frames - sound.samplerate // 10:
        raise cut_short(done, frames, sound.samplerate)

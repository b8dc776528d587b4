"""FLAC, MP3, Vorbis, SPHERE, AIFF and the rest of libsndfile, with the checks that it lacks.

libsndfile takes most truncated files for short ones, and stops an MP3 at the length it expected.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import soundfile

from binshift.errors import BinshiftError
from binshift.formats.audio_decoders import ffmpeg
from binshift.formats.audio_decoders.decoded import (
    Decoded,
    Samples,
    block_frames,
    cut_short,
    truncated,
)
from binshift.formats.audio_decoders.wav import is_placeholder

# How libsndfile's log notes a length field that the file doesn't bear out.
WRONG_LENGTH = re.compile(r"(?:data|SSND|Data Size|riff) *: (\d+) \(should be (\d+)\)")
SPHERE_LENGTH = re.compile(rb"\ANIST_1A.*?sample_count -i (\d{1,15})", re.DOTALL)
# The first frame of most MP3s: a Xing header with the number of frames and of bytes.
MP3_LENGTH = re.compile(
    rb"\xff[\xe0-\xff].{11,36}(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL
)
MORE_MP3 = re.compile(rb"(\xff[\xe0-\xff]|(TAG.{125})?ID3).{2000}", re.DOTALL)


class ForwardSoundFile(soundfile.SoundFile):
    """Stops soundfile from seeking after every read, which restarts a lossy decoder."""

    def seekable(self) -> bool:
        return False


@contextmanager
def decode(path: Path, head: bytes) -> Iterator[Decoded | None]:
    """None if libsndfile can't read the file."""
    with path.open("rb", buffering=0) as file:
        file.seek(tag_bytes := _id3_bytes(head))
        mp3_length = MP3_LENGTH.match(file.read(64))
        held = path.stat().st_size - tag_bytes
        if mp3_length and held < 0.99 * (promised := int.from_bytes(mp3_length[1], "big")):
            raise truncated(f"it holds {held:,} of the {promised:,} bytes it declares")
        file.seek(0)
        try:
            sound = ForwardSoundFile(os.dup(file.fileno()))  # It closes its own, even on failure.
        except soundfile.LibsndfileError:
            yield None
            return
        with sound:
            if not sound.frames and len(head) > 2048:  # a zero that stands for "unknown"
                yield None
                return
            _check_header(sound, head)
            guessed = sound.frames == sys.maxsize or (sound.format == "MP3" and not mp3_length)
            frames = 0 if guessed else sound.frames

            def blocks() -> Iterator[Samples]:
                yield from _read_blocks(sound, frames)
                if sound.format == "MP3" and MORE_MP3.match(file.read(4096)):
                    yield from _read_remainder(path, sound)

            yield Decoded(sound.samplerate, sound.channels, frames, blocks())


def _id3_bytes(head: bytes) -> int:
    if not head.startswith(b"ID3"):
        return 0
    return 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10])))


def _check_header(sound: soundfile.SoundFile, head: bytes) -> None:
    for promised, held in (map(int, pair) for pair in WRONG_LENGTH.findall(sound.extra_info)):
        if held + 8 < promised and not is_placeholder(promised):
            raise truncated(f"it holds {held:,} of the {promised:,} bytes it declares")
    if (sphere := SPHERE_LENGTH.match(head[:1024])) and sound.frames * sound.channels < int(
        sphere[1]
    ):
        raise cut_short(sound.frames, int(sphere[1]), sound.samplerate)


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


def _read_remainder(path: Path, sound: soundfile.SoundFile) -> Iterator[Samples]:
    with ffmpeg.decode(path, "this MP3 goes on past the length in its header") as whole:
        if (whole.rate, whole.channels) != (sound.samplerate, sound.channels):
            raise BinshiftError("the sample rate or the channels change within the file")
        skip = sound.frames
        for block in whole.blocks:
            yield block[skip:]
            skip = max(skip - len(block), 0)

"""FLAC, SPHERE, AIFF and the other simple formats, through libsndfile."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import soundfile

from binshift.errors import BinshiftError
from binshift.formats import audio_damage as damage
from binshift.formats.audio_blocks import Decoded, Samples, block_frames

LONGEST_BARE_HEADER = 2048


def decode(path: Path, head: bytes, stack: ExitStack) -> Decoded | None:
    """None if libsndfile can't read the file, or may stop early, as it does in Ogg and MP3."""
    if head.startswith((b"OggS", b"ID3", b"\xff")):
        return None
    try:
        sound = stack.enter_context(soundfile.SoundFile(os.open(path, os.O_RDONLY)))
    except soundfile.LibsndfileError:
        damage.check_unread_header(head)
        return None
    damage.check_sndfile_header(sound, head)
    unknown = sound.frames == sys.maxsize or (not sound.frames and len(head) > LONGEST_BARE_HEADER)
    if unknown or sound.subtype.startswith("MPEG"):
        return None
    return Decoded(sound.samplerate, sound.channels, sound.frames, _read_blocks(sound))


def _read_blocks(sound: soundfile.SoundFile) -> Iterator[Samples]:
    done = 0
    try:
        while len(block := sound.read(block_frames(sound.channels), "float32", always_2d=True)):
            done += len(block)
            yield block
    except soundfile.LibsndfileError as error:
        where = f"after {done / sound.samplerate:.0f} s ({error.error_string})"
        raise BinshiftError(f"the file is truncated or damaged {where}") from None
    damage.check_length(done / sound.samplerate, sound.frames / sound.samplerate, 0.1)

"""Reads a live pipe without waiting for more than has come: a WAV, or raw 16-bit mono samples."""

from collections.abc import Iterator
from typing import IO

import numpy as np

from binshift.errors import BinshiftError
from binshift.formats.audio import convert_blocks
from binshift.formats.audio_blocks import Samples
from binshift.formats.audio_decoders import wav
from binshift.formats.audio_downmix import Downmix

_READ_BYTES = 1 << 16
_BLOCK_SECONDS = 0.1
_OTHER_HEADERS = (b"FORM", b"fLaC", b"OggS", b"NIST", b"ID3\x03", b"ID3\x04", b"\x1aE\xdf\xa3")
_ADVICE = "decode it first, as with ffmpeg -i FILE -f wav -"


def read_live(pipe: IO[bytes], raw_rate: int) -> Iterator[Samples]:
    """Mono samples at 16 kHz. The pipe must be unbuffered."""
    head = b""
    while len(head) < 8 and (more := pipe.read(_READ_BYTES)):
        head += more
    if head.startswith(_OTHER_HEADERS) or head[4:8] == b"ftyp":
        raise BinshiftError(f"an audio file that is not WAV, and not raw samples; {_ADVICE}")
    if not head.startswith((b"RIFF", b"RF64")):
        return convert_blocks(_raw_blocks(head, pipe), raw_rate)
    while not (audio := wav.decode(head, pipe, 0, _BLOCK_SECONDS)):
        if len(head) > wav.HEAD_BYTES or not (more := pipe.read(_READ_BYTES)):
            raise BinshiftError(f"a WAV that is compressed or has a damaged header; {_ADVICE}")
        head += more
    return convert_blocks(map(Downmix(audio.rate, audio.channels), audio.blocks), audio.rate)


def _raw_blocks(data: bytes, pipe: IO[bytes]) -> Iterator[Samples]:
    while True:
        yield np.frombuffer(data, "<i2", len(data) // 2) / np.float32(32768)
        if not (more := pipe.read(_READ_BYTES)):
            return
        data = data[len(data) - len(data) % 2 :] + more

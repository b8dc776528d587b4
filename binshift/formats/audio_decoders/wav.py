"""Uncompressed WAV, read front to back, so that a pipe is as good as a file.

libsndfile believes a WAV's length field. Writers that can't seek back leave a placeholder in it,
recorders that were cut off leave an old value, and past 4 GB it wraps around.
"""

import io
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import soundfile

from binshift.formats.audio_decoders.decoded import Decoded, Samples, block_frames, cut_short

HEAD_BYTES = 1 << 16
EXTENSIBLE = 0xFFFE
SUBTYPES = {  # by format tag and bytes a sample
    (1, 1): "PCM_U8",
    (1, 2): "PCM_16",
    (1, 3): "PCM_24",
    (1, 4): "PCM_32",
    (3, 4): "FLOAT",
    (3, 8): "DOUBLE",
    (6, 1): "ALAW",
    (7, 1): "ULAW",
}
LONGEST_STRAY_TAIL = 4096


@dataclass(frozen=True)
class Layout:
    rate: int
    channels: int
    subtype: str
    frame_bytes: int
    start: int
    size: int | None  # None for a placeholder
    data_is_last: bool


def is_placeholder(size: int) -> bool:
    """Pipes write a length at or just under 2 or 4 GB."""
    return 0 < size < 1 << 32 and -size % (1 << 31) <= 1 << 25


def find_layout(head: bytes) -> Layout | None:
    """Where the samples lie, from a file's first bytes; None unless it is an uncompressed WAV."""
    if head[:4] not in (b"RIFF", b"RF64") or head[8:12] != b"WAVE":
        return None
    form, position = b"", 12
    while position + 8 <= len(head):
        name, size = struct.unpack_from("<4sI", head, position)
        position += 8
        if name == b"data":
            break
        if name == b"fmt ":
            form = head[position : position + size]
        position += size + size % 2
    else:
        return None
    if len(form) < 16:
        return None
    tag, channels, rate, _, frame_bytes, bits = struct.unpack_from("<HHIIHH", form)
    if tag == EXTENSIBLE:
        tag = int.from_bytes(form[24:26], "little")
    width = (bits + 7) // 8
    if (tag, width) not in SUBTYPES or not channels or frame_bytes != channels * width:
        return None
    riff_size = int.from_bytes(head[4:8], "little")
    if head[12:16] == b"ds64":  # RF64 keeps both lengths there, in 64 bits
        riff_size, size = struct.unpack_from("<QQ", head, 20)
    unknown = is_placeholder(size) or (size == 0 and riff_size + 8 <= position)
    last = is_placeholder(riff_size) or riff_size + 8 <= position + size + 1
    length = None if unknown else size - size % frame_bytes
    return Layout(rate, channels, SUBTYPES[tag, width], frame_bytes, position, length, last)


def decode(layout: Layout, head: bytes, rest: IO[bytes], file_bytes: int = 0) -> Decoded:
    """`head` is what `find_layout` saw, `rest` goes on from there."""
    size = max(file_bytes - layout.start, 0) if layout.size is None else layout.size
    chunks = _read_chunks(layout, io.BytesIO(head[layout.start :]), rest)
    blocks = (_to_floats(chunk, layout) for chunk in chunks)
    return Decoded(layout.rate, layout.channels, size // layout.frame_bytes, blocks)


def _read_chunks(layout: Layout, first: IO[bytes], rest: IO[bytes]) -> Iterator[bytes]:
    def read(count: int) -> bytes:
        data = first.read(count)
        while len(data) < count and (more := rest.read(count - len(data))):
            data += more
        return data

    step = block_frames(layout.channels) * layout.frame_bytes
    left = sys.maxsize if layout.size is None else layout.size
    while chunk := read(min(step, left)):
        left -= len(chunk)
        yield chunk
    if layout.size is None:
        return
    if left > layout.frame_bytes:
        frames = layout.size // layout.frame_bytes
        raise cut_short(frames - left // layout.frame_bytes, frames, layout.rate)
    tail = read(step) if layout.data_is_last else b""
    if len(tail) > LONGEST_STRAY_TAIL and b"ID3" not in tail[:12].upper():
        yield tail
        yield from iter(lambda: read(step), b"")


def _to_floats(chunk: bytes, layout: Layout) -> Samples:
    count = len(chunk) // layout.frame_bytes * layout.channels
    samples: Samples
    if layout.subtype == "PCM_16":  # The usual case, at four times libsndfile's speed.
        samples = np.frombuffer(chunk, "<i2", count).astype(np.float32)
        samples *= np.float32(1 / 32768)
    elif layout.subtype == "FLOAT":
        samples = np.frombuffer(chunk, "<f4", count).astype(np.float32)
    else:
        raw = {"format": "RAW", "subtype": layout.subtype, "endian": "LITTLE", "channels": 1}
        samples, _ = soundfile.read(io.BytesIO(chunk), count, dtype="float32", samplerate=1, **raw)
    return samples.reshape(-1, layout.channels)

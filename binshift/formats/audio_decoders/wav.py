"""Uncompressed WAV, read front to back to the true end of its samples.

libsndfile believes a WAV's length field. Writers that can't seek back leave a placeholder in it,
recorders that were cut off leave an old value, and past 4 GB it wraps around.
"""

import io
import math
import struct
import sys
from collections.abc import Iterator
from typing import IO

import numpy as np
import soundfile

from binshift.formats.audio_blocks import Decoded, Samples, block_frames
from binshift.formats.audio_damage import check_length, is_placeholder

HEAD_BYTES = 1 << 16
WIDTHS = dict(PCM_U8=1, ALAW=1, ULAW=1, PCM_16=2, PCM_24=3, PCM_32=4, FLOAT=4, DOUBLE=8)  # noqa: C408
LONGEST_STRAY_TAIL = 4096


def decode(
    head: bytes, rest: IO[bytes], file_bytes: int, block_seconds: float = 0
) -> Decoded | None:
    """None unless `head`, from which `rest` goes on, starts an uncompressed WAV."""
    if head[:4] not in (b"RIFF", b"RF64") or head[8:12] != b"WAVE":
        return None
    start, name, size = 12, b"", 0
    try:
        while name != b"data":
            start += size + size % 2 + 8
            name, size = struct.unpack_from("<4sI", head, start - 8)
        form = soundfile.info(io.BytesIO(head[:start]))
        frame_bytes = WIDTHS[form.subtype] * form.channels
    except struct.error, soundfile.LibsndfileError, KeyError:
        return None
    riff_size = int.from_bytes(head[4:8], "little")
    if head[12:16] == b"ds64":  # RF64 keeps both lengths there, in 64 bits
        riff_size, size = struct.unpack_from("<QQ", head, 20)
    data_is_last = is_placeholder(riff_size) or riff_size + 8 <= start + size + 1
    known = not is_placeholder(size) and (size > 0 or riff_size + 8 > start)
    frames = (size if known else max(file_bytes - start, 0)) // frame_bytes
    first, step = io.BytesIO(head[start:]), block_frames(form.channels) * frame_bytes
    live_step = math.ceil(block_seconds * form.samplerate) * frame_bytes

    def read(count: int) -> bytes:
        data = first.read(count)
        while len(data) < count and (more := rest.read(count - len(data))):
            data += more
        return data[: len(data) - len(data) % frame_bytes]

    def chunks() -> Iterator[bytes]:
        done, end = 0, frames * frame_bytes if known else sys.maxsize
        while chunk := read(min(live_step or step, end - done)):
            done += len(chunk)
            yield chunk
        rate = form.samplerate
        check_length(done / frame_bytes / rate, known * frames / rate, 1.5 / rate)
        tail = read(step) if data_is_last else b""
        if len(tail) > LONGEST_STRAY_TAIL and b"ID3" not in tail[:12].upper():
            yield tail
            yield from iter(lambda: read(step), b"")

    blocks = (_to_floats(chunk, form.subtype).reshape(-1, form.channels) for chunk in chunks())
    return Decoded(form.samplerate, form.channels, frames, blocks)


def _to_floats(chunk: bytes, subtype: str) -> Samples:
    if subtype == "PCM_16":  # The usual case, at four times libsndfile's speed.
        return np.multiply(np.frombuffer(chunk, "<i2"), 1 / 32768, dtype=np.float32)
    raw = {"format": "RAW", "subtype": subtype, "endian": "LITTLE", "channels": 1, "samplerate": 1}
    return soundfile.read(io.BytesIO(chunk), dtype="float32", **raw)[0]

"""Ogg Opus (RFC 7845) through the system's libopus, straight at 16 kHz.

The copy of libopus inside soundfile's Linux wheels is over three times slower, which would make
decoding most of a diarization's time. It still serves where this module returns None.
"""

import ctypes
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import IO

import numpy as np

from binshift.errors import BinshiftError
from binshift.formats.audio_decoders import ogg
from binshift.formats.audio_decoders.decoded import Decoded, Samples, block_frames

LIBRARY_NAMES = ("libopus.so.0", "libopus.0.dylib", "/opt/homebrew/lib/libopus.0.dylib")
HEAD = struct.Struct("<8sBBHIhB")
GRANULE_RATE = 48_000
LONGEST_PACKET = 1920  # frames: 120 ms at 16 kHz


@cache
def load_libopus() -> ctypes.CDLL | None:
    for name in LIBRARY_NAMES:
        with suppress(OSError):
            library = ctypes.CDLL(name)
            pointer, number = ctypes.c_void_p, ctypes.c_int
            library.opus_decode_float.argtypes = [pointer, pointer, number, pointer, number, number]
            return library
    return None


def decode(file: IO[bytes], last_granule: int) -> Decoded | None:
    """None unless the file is mono or stereo Opus and libopus is installed."""
    packets = ogg.read_packets(file)
    head = next(packets, b"").ljust(HEAD.size)
    magic, _, channels, pre_skip, input_rate, gain, mapping = HEAD.unpack_from(head)
    if magic != b"OpusHead" or mapping or channels not in (1, 2) or not (library := load_libopus()):
        return None
    next(packets, None)  # the comments
    rate = 8000 if 0 < input_rate <= 8000 else 16_000  # Above a call's band lies only codec noise.
    skip = pre_skip * rate // GRANULE_RATE
    frames = max(last_granule - pre_skip, 0) * rate // GRANULE_RATE

    def trimmed() -> Iterator[Samples]:
        position = -skip
        for block in _decode_packets(library, packets, rate, channels):
            kept = block[max(-position, 0) : max(frames - position, 0)]
            position += len(block)
            yield kept * np.float32(10 ** (gain / 256 / 20))

    return Decoded(rate, channels, frames, trimmed())


def _decode_packets(
    library: ctypes.CDLL, packets: Iterator[bytes], rate: int, channels: int
) -> Iterator[Samples]:
    """Yield views of one buffer, each valid until the next."""
    state = ctypes.create_string_buffer(library.opus_decoder_get_size(channels))
    library.opus_decoder_init(state, rate, channels)
    full = block_frames(channels)
    buffer = np.empty((full + LONGEST_PACKET, channels), np.float32)
    address, stride, filled = buffer.ctypes.data, buffer.strides[0], 0
    for packet in filter(None, packets):
        into = address + filled * stride
        count = library.opus_decode_float(state, packet, len(packet), into, LONGEST_PACKET, 0)
        if count < 0:
            raise BinshiftError("the file is damaged: it holds an invalid Opus packet")
        filled += count
        if filled >= full:
            yield buffer[:filled]
            filled = 0
    yield buffer[:filled]

"""The Ogg container (RFC 3533): its pages, checked, and the packets in them."""

import struct
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from binshift.errors import BinshiftError
from binshift.formats.audio_decoders.decoded import truncated

MAGIC = b"OggS"
HEADER = struct.Struct("<4sBBqIIIB")
FIRST_PAGE, LAST_PAGE = 2, 4
MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Page(NamedTuple):
    flags: int
    granule: int
    lacing: bytes
    body: bytes


def read_pages(file: IO[bytes]) -> Iterator[Page]:
    file.seek(0)
    flags = 0
    while header := file.read(HEADER.size):
        if flags & LAST_PAGE and not header.startswith(MAGIC):
            return  # a tag that some editor appended
        _, _, flags, granule, _, _, checksum, pieces = HEADER.unpack(header.ljust(HEADER.size))
        lacing = file.read(pieces)
        body = file.read(sum(lacing))
        if len(lacing) < pieces or len(body) < sum(lacing):
            raise truncated("it ends in the middle of an Ogg page")
        if _checksum(header[:22] + bytes(4) + header[26:] + lacing + body) != checksum:
            raise BinshiftError(f"the file is damaged: bad Ogg page before byte {file.tell():,}")
        yield Page(flags, granule, lacing, body)


def read_packets(file: IO[bytes]) -> Iterator[bytes]:
    """The packets of a file with a single stream."""
    begun = b""
    for page in read_pages(file):
        start = end = 0
        for size in page.lacing:
            end += size
            if size < 255:
                yield begun + page.body[start:end]
                begun, start = b"", end
        begun += page.body[start:]


def survey(file: IO[bytes]) -> tuple[int, int]:
    """Check every page; the number of streams, and the position at which the last one ends."""
    streams = end = 0
    for page in read_pages(file):
        streams += bool(page.flags & FIRST_PAGE)
        end = max(end, page.granule)
    return streams, end


def _checksum(data: bytes) -> int:
    """Ogg's CRC is zlib's with the bits in the other order and no inversions."""
    mirrored = zlib.crc32(data.translate(MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "little").translate(MIRRORED), "big")

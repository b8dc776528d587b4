"""Signs that a file is cut or damaged, which decoders pass over in silence."""

import os
import re
import struct
from typing import IO, Any

from binshift.errors import BinshiftError

# How libsndfile's log notes a length field that the file doesn't bear out.
WRONG_LENGTH = re.compile(r"(?:data|SSND|Data Size|riff) *: (\d+) \(should be (\d+)\)")
SPHERE_LENGTH = re.compile(rb"(?s)NIST_1A.{0,1000}?sample_count -i (\d{1,15})")
# WMA's File Properties Object: the file's size, and flags of which the first marks a broadcast.
ASF_LENGTH = re.compile(rb"(?s)\xa1\xdc\xab\x8c\x47\xa9\xcf\x11.{32}(.{8}).{40}(.)")
TRANSPORT_PACKET_BYTES = (188, 192, 204)
OGG_FIRST_PAGE, OGG_LAST_PAGE = 2, 4


def truncated(detail: str) -> BinshiftError:
    return BinshiftError(f"the file is truncated or damaged: {detail}")


def check_length(found: float, declared: float, slack: float) -> None:
    """All in seconds."""
    if found < declared - slack:
        raise truncated(f"it holds {found:.2f} s of the {declared:.2f} s it declares")


def is_placeholder(size: int) -> bool:
    """Pipes write a length at or just under 2 or 4 GB."""
    return 0 < size < 1 << 32 and -size % (1 << 31) <= 1 << 25


def check_sndfile_header(sound: Any, head: bytes) -> None:
    for declared, held in (map(int, pair) for pair in WRONG_LENGTH.findall(sound.extra_info)):
        if held + 8 < declared and not is_placeholder(declared):
            raise truncated(f"it holds {held:,} of the {declared:,} bytes it declares")
    # Some SPHERE writers count the samples of one channel, and some those of all.
    if (sphere := SPHERE_LENGTH.match(head)) and int(sphere[1]) != sound.frames * sound.channels:
        check_length(sound.frames / sound.samplerate, int(sphere[1]) / sound.samplerate, 0)


def check_unread_header(head: bytes) -> None:
    if head.startswith(b"RIFF") and b"data" not in head and len(head) < 100:
        raise truncated("it ends within its header")
    if head.startswith(b"NIST_1A") and b"law,embedded-shorten" in head[:1024]:
        raise BinshiftError("shortened µ-law SPHERE; convert it with `sph2pipe -f wav`")


def check_container(file: IO[bytes], kind: str, declares_length: bool) -> None:
    """`kind` is FFmpeg's name for the container."""
    size = os.fstat(file.fileno()).st_size
    if kind == "ogg":
        count_ogg_streams(file, size)
    elif kind == "mov":
        _check_mp4_boxes(file, size)
    elif kind == "mpegts" and all(size % packet for packet in TRANSPORT_PACKET_BYTES):
        raise truncated("it ends in the middle of a packet")
    elif kind == "asf" and (header := ASF_LENGTH.search(file.read(1 << 20))):
        if size < (declared := int.from_bytes(header[1], "little")) and not header[2][0] & 1:
            raise truncated(f"it holds {size:,} of the {declared:,} bytes it declares")
    elif kind in ("matroska", "mp3", "aac") and not declares_length:
        _check_zero_tail(file, size)


def count_ogg_streams(file: IO[bytes], size: int) -> int:
    """Pages (RFC 3533) must fill the file, but for a tag after a stream's last page."""
    flags = streams = 0
    while len(header := file.read(27)) == 27 and header.startswith(b"OggS"):
        flags, end = header[5], file.tell() + header[26]
        streams += bool(flags & OGG_FIRST_PAGE)
        if file.seek(end + sum(file.read(header[26]))) > size:
            raise truncated("it ends in the middle of an Ogg page")
    if header and not flags & OGG_LAST_PAGE:
        raise truncated(f"no Ogg page at byte {file.tell() - len(header):,}")
    return streams


def _check_mp4_boxes(file: IO[bytes], size: int) -> None:
    """A fragmented MP4 declares no length, but its boxes (ISO 14496-12) follow one another."""
    position, seen = 0, set()
    while header := file.read(16):
        length, kind, long_length = struct.unpack(">I4sQ", header.ljust(16))
        length = long_length if length == 1 else length or size - position
        if kind == b"moov" and kind in seen:
            raise BinshiftError("MP4 files joined end to end, of which only the first can be read")
        seen.add(kind)
        if length < 8 or position + length > size or not kind.isalnum():
            if b"moof" in seen or kind in (b"moov", b"mdat"):
                raise truncated(f"no whole MP4 box at byte {position:,}")
            return
        position = file.seek(position + length)


def _check_zero_tail(file: IO[bytes], size: int) -> None:
    """A download that reserved its space and stopped. Padding is far shorter."""
    length = min(max(size // 20, 1 << 13), 1 << 20)
    if size > length and file.seek(-length, os.SEEK_END) and file.read() == bytes(length):
        raise truncated("it ends in zeros")

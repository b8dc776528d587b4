"""The packets of a compressed file's track, refused if FFmpeg had to skip some of them."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, cast

import av
from av.container import InputContainer

from binshift.errors import BinshiftError
from binshift.formats import audio_damage as damage

BATCH_PACKETS, BATCH_BYTES = 768, 1 << 20
WARM_UP_PACKETS = 24  # more than MP3's bit reservoir spans, and than Opus takes to converge
BARE_STREAMS = ("mp3", "aac")  # frames end to end, without timestamps
# Demuxers log these, and go on as if nothing were missing.
LOST_DATA = re.compile(
    "CRC mismatch|ended prematurely|partial file|moov atom not found|of an EBML number"
    "|exceeds containing master|Packet mismatch|asf bad header|asf skip|max resync size"
)
TAG = re.compile(rb"ID3[\2-\4]\0.(?P<id3>.{4})|APETAGEX.{4}(?P<ape>.{4})|TAG|LYRICS", re.DOTALL)
LONGEST_FRAME_BYTES = 4096


class Batch(NamedTuple):
    before: list[av.Packet]  # to warm a new decoder up
    packets: list[av.Packet]


def open_container(path: Path, stack: ExitStack) -> InputContainer:
    # PyAV's log is off by default, and drops a message that the previous file also caused.
    av.logging.set_level(max(av.logging.get_level() or 0, av.logging.ERROR))
    av.logging.set_skip_repeated(False)
    local = {"protocol_whitelist": "file"}  # A playlist must not lead onto the network.
    with _refusing_losses():
        return stack.enter_context(av.open(f"file:{path.resolve()}", container_options=local))


def announced_seconds(stream: av.AudioStream) -> float:
    """FFmpeg's estimate, which in Ogg includes the time before a live stream was joined."""
    container = cast(InputContainer, stream.container)
    start = (container.start_time or 0) if container.format.name == "ogg" else 0
    return max((container.duration or 0) - start, 0) / av.time_base


def stated_seconds(path: Path, stream: av.AudioStream) -> float:
    """The track's length where the file states it, as MP4, MP3's header and Ogg do; or else 0."""
    container = cast(InputContainer, stream.container)
    if container.duration_estimation_method != "stream" or not stream.duration:
        return 0
    seconds, start = (
        float((n or 0) * stream.time_base) for n in (stream.duration, stream.start_time)
    )
    if container.format.name != "ogg":
        return seconds + start - (container.start_time or 0) / av.time_base
    with path.open("rb") as file:
        if damage.count_ogg_streams(file, path.stat().st_size) > 1:
            return 0
    head = stream.cctx.extradata or b""
    pre_skip = int.from_bytes(head[10:12], "little") if head.startswith(b"OpusHead") else 0
    return max(seconds - start - pre_skip / 48_000, 0)


def read_batches(path: Path, stream: av.AudioStream) -> Iterator[Batch]:
    packets, before = _whole_track(path, stream), list[av.Packet]()
    while True:
        batch, size = [], 0
        with _refusing_losses():
            for packet in packets:
                batch.append(packet)
                size += packet.size
                if len(batch) == BATCH_PACKETS or size > BATCH_BYTES:
                    break
        if not batch:
            return
        yield Batch(before, batch)
        before = batch[-WARM_UP_PACKETS:]


@contextmanager
def _refusing_losses() -> Iterator[None]:
    with av.logging.Capture() as log:
        try:
            yield
        except av.EOFError:
            raise damage.truncated("it ends before its audio") from None
        except av.FFmpegError as error:
            raise BinshiftError(
                f"not audio, or truncated or damaged (FFmpeg: {error.strerror})"
            ) from None
        finally:
            if lost := next((text for _, _, text in log if LOST_DATA.search(text)), None):
                raise damage.truncated(f'FFmpeg reports "{lost.strip()}"') from None


def _whole_track(path: Path, stream: av.AudioStream) -> Iterator[av.Packet]:
    container, index = cast(InputContainer, stream.container), stream.index
    kind = container.format.name.partition(",")[0]
    declared = announced_seconds(stream)
    if kind == "avi":  # FFmpeg scales the duration down to what is left of the file.
        declared = float(stream.frames * stream.time_base)
    elif kind == "ogg" or container.duration_estimation_method != "stream":
        declared = 0
    # FFmpeg disowns an MP3's header in a file much longer than it says, but keeps its delay.
    has_length = declared > 0 or (kind == "mp3" and bool(container.start_time))
    with path.open("rb") as file:
        damage.check_container(file, kind, has_length)

    packets = container.demux()
    last = {}  # of every stream, since a video may outlast its sound
    for packet in _without_tags(packets, kind == "mp3") if kind in BARE_STREAMS else packets:
        if packet.pts is not None:
            last[packet.stream_index] = packet
        if packet.stream_index == index and packet.size:
            yield packet
    ends = (((p.pts or 0) + (p.duration or 0)) * float(p.time_base) for p in last.values())
    damage.check_length(max(ends, default=0), declared, 0.1 if kind in ("mp3", "avi") else 1)
    yield av.Packet()  # drains the decoder


def _without_tags(packets: Iterator[av.Packet], is_mp3: bool) -> Iterator[av.Packet]:
    """Files joined end to end have tags between their frames. Anything else there is damage."""
    tag_end, stray = -LONGEST_FRAME_BYTES, None
    frame, sizes = b"", {}
    for packet in packets:
        if (position := packet.pos) is None or position < tag_end:
            continue  # A picture in a tag has bytes that look like frames.
        data = bytes(packet)
        if data >= b"\xff\xe0":  # a frame's 11 sync bits
            if stray is not None:
                raise damage.truncated(f"no audio frame at byte {stray:,}")
            if frame:
                sizes[frame[:3]] = len(frame)
            frame = data
            yield packet
        elif TAG.match(data.lstrip(b"\0")):
            tag_end = position + max(map(_tag_end, TAG.finditer(data)))
        elif position > tag_end + LONGEST_FRAME_BYTES and stray is None:
            stray = position
    # An MP3 frame's first bytes fix its size. AAC's don't, but its decoder notices a cut.
    if is_mp3 and len(frame) < sizes.get(frame[:3], 0):
        raise damage.truncated("it ends in the middle of a frame")


def _tag_end(tag: re.Match[bytes]) -> int:
    if tag["id3"]:
        return tag.end() + sum((byte & 127) << 7 * n for n, byte in enumerate(tag["id3"][::-1]))
    has_body = tag["ape"] and tag.string[tag.end() + 7 : tag.end() + 8] == b"\xa0"  # no footer
    return tag.end() + (int.from_bytes(tag["ape"], "little") if has_body else 0)

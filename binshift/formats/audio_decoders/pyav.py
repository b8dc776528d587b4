"""MP3, Ogg, M4A, WebM, video and the rest, through PyAV's FFmpeg."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from itertools import chain
from pathlib import Path
from typing import cast

import av
import soxr
from av.container import InputContainer

from binshift.core.threads import map_threads
from binshift.formats import audio_packets as packets
from binshift.formats.audio_blocks import Decoded, Samples
from binshift.formats.audio_damage import truncated
from binshift.formats.audio_timeline import JITTER_SECONDS, Run, follow_timestamps
from binshift.formats.audio_tracks import Track, choose_tracks, side_by_side

RUN_FRAMES = 1 << 16  # stays in the cache
MAX_THREADS = 4  # More would wait for the resampler.


def decode(path: Path, track: Track, stack: ExitStack) -> Decoded:
    streams = choose_tracks(packets.open_container(path, stack).streams.audio, track)
    rate = max(map(_rate, streams))
    # A container for each further track, so that none is buffered while another has a gap.
    streams[1:] = [packets.open_container(path, stack).streams[s.index] for s in streams[1:]]
    return side_by_side([_decode_track(path, stream, rate, stack) for stream in streams])


def _rate(stream: av.AudioStream) -> int:
    """Opus decodes at 48 kHz. Above the band of a call that it was made from lies only noise."""
    head = stream.cctx.extradata or b""
    from_call = head.startswith(b"OpusHead") and 0 < int.from_bytes(head[12:16], "little") <= 8000
    return 8000 if from_call else stream.cctx.sample_rate


def _decode_track(path: Path, stream: av.AudioStream, rate: int, stack: ExitStack) -> Decoded:
    codec, tick = stream.cctx, float(stream.time_base)
    name, layout, own_rate, header = codec.name, codec.layout, codec.sample_rate, codec.extradata
    codec.thread_count = 1
    # These codecs forget within a few packets. Each batch gets a new decoder, however many threads
    # there are, so that the samples don't depend on their number.
    restarts = name in ("mp3float", "opus") or (name, codec.profile) == ("aac", "LC")

    def decode_batch(batch: packets.Batch) -> list[Run]:
        decoder = codec
        with av.logging.Capture():  # or FFmpeg's complaints would reach standard error
            if restarts and batch.before:
                decoder = cast(av.AudioCodecContext, av.CodecContext.create(name, "r"))
                decoder.layout, decoder.sample_rate, decoder.extradata = layout, own_rate, header
                for packet in batch.before:
                    with suppress(av.FFmpegError):
                        decoder.decode(packet)
            runs = _join_frames(_frames(decoder, batch), tick)
            return [Run(time, _convert(frame, layout, rate)) for time, frame in runs]

    decoded = map_threads(
        decode_batch, packets.read_batches(path, stream), MAX_THREADS if restarts else 1
    )
    runs = chain.from_iterable(stack.enter_context(closing(decoded)))
    start = (cast(InputContainer, stream.container).start_time or 0) / av.time_base
    blocks = follow_timestamps(runs, rate, start, stream.container.format.name)
    frames = round(packets.stated_seconds(path, stream) * rate)
    return Decoded(
        rate, layout.nb_channels, frames, blocks, seconds=packets.announced_seconds(stream)
    )


def _frames(decoder: av.AudioCodecContext, batch: packets.Batch) -> Iterator[av.AudioFrame]:
    for packet in batch.packets:
        try:
            yield from decoder.decode(packet)
        except av.FFmpegError:
            if batch.before or packet is not batch.packets[0]:  # A capture may start mid-frame.
                raise truncated(f"no valid audio at byte {packet.pos or 0:,}") from None


def _join_frames(
    frames: Iterator[av.AudioFrame], tick: float
) -> Iterator[tuple[float | None, av.AudioFrame]]:
    """Frames joined up to each jump in their timestamps or change in their format."""
    queue, start = av.AudioFifo(), None
    for frame in frames:
        time, frame.pts = None if frame.pts is None else frame.pts * tick, None
        held = queue.samples
        gap = 0 if time is None or start is None else time - start - held / frame.sample_rate
        if held and (held > RUN_FRAMES or abs(gap) > JITTER_SECONDS):
            yield start, cast(av.AudioFrame, queue.read())
        start = start if queue.samples else time
        try:
            queue.write(frame)
        except ValueError:  # another format
            if rest := queue.read():
                yield start, rest
            queue, start = av.AudioFifo(), time
            queue.write(frame)
    if rest := queue.read():
        yield start, rest


def _convert(frame: av.AudioFrame, layout: av.AudioLayout, rate: int) -> Samples:
    if (frame.format.name, frame.layout.nb_channels) != ("fltp", layout.nb_channels):
        (frame,) = av.AudioResampler("fltp", layout).resample(frame)
    samples = cast(Samples, frame.to_ndarray().T)
    return samples if frame.sample_rate == rate else soxr.resample(samples, frame.sample_rate, rate)

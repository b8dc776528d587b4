"""Which of a file's audio tracks are heard, and those side by side as channels."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np

from binshift.errors import BinshiftError
from binshift.formats.audio_blocks import Decoded, Samples

Track = int | Literal["each"] | None

# FFmpeg's dispositions of a track that a player offers in place of the main one.
ALTERNATIVES = ("dub", "comment", "karaoke", "hearing_impaired", "visual_impaired", "descriptions")


def check_track(track: Track, count: int) -> None:
    if track not in (None, "each", *range(1, count + 1)):
        raise BinshiftError(f"no track {track}: it has {count}, numbered from 1")


def choose_tracks(streams: Sequence[Any], track: Track) -> list[Any]:
    """Of PyAV's audio streams: the one named, each, or by default all but the alternatives."""
    if not streams:
        raise BinshiftError("the file holds no audio")
    check_track(track, len(streams))
    # Phones add a spatial copy of the sound, in a codec of their own.
    readable = [s for s in streams if s.cctx and s.cctx.sample_rate and s.cctx.channels]
    if track is None:
        chosen = _without_alternatives(readable or streams)
    else:
        chosen = list(streams) if track == "each" else [streams[int(track) - 1]]
    if any(stream not in readable for stream in chosen):
        raise BinshiftError("not audio, damaged, or in a codec that FFmpeg can't decode")
    return chosen


def side_by_side(tracks: Sequence[Decoded]) -> Decoded:
    """Tracks at one rate as the channels of one. Those that end early go on in silence."""
    if len(tracks) == 1:
        return tracks[0]
    widths = tuple(track.channels for track in tracks)

    def blocks() -> Iterator[Samples]:
        held = [np.empty((0, width), np.float32) for width in widths]
        while True:
            held = [h if len(h) else next(t.blocks, h) for h, t in zip(held, tracks, strict=True)]
            if not (size := min(filter(None, map(len, held)), default=0)):
                return
            yield np.hstack([h[:size] if len(h) else np.pad(h, ((0, size), (0, 0))) for h in held])
            held = [block[size:] for block in held]

    return Decoded(tracks[0].rate, sum(widths), 0, blocks(), widths, tracks[0].seconds)


def _without_alternatives(streams: Sequence[Any]) -> list[Any]:
    def flagged(stream: Any, *names: str) -> bool:
        return any(stream.disposition & type(stream.disposition)[name] for name in names)

    def language(stream: Any) -> str | None:
        return None if stream.language == "und" else stream.language

    plain = [stream for stream in streams if not flagged(stream, *ALTERNATIVES)] or streams[:1]
    main = max(plain, key=lambda stream: (flagged(stream, "original"), flagged(stream, "default")))
    spoken = language(main) or next(filter(None, map(language, plain)), None)
    return [stream for stream in plain if language(stream) in (None, spoken)]

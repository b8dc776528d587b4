"""Hand a path, a binary file or standard input to the decoder for its content."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from binshift.errors import BinshiftError, naming_file
from binshift.formats.audio_blocks import Decoded
from binshift.formats.audio_decoders import sndfile, wav
from binshift.formats.audio_tracks import Track, check_track

Source = str | os.PathLike[str] | IO[bytes]

MAX_PIPED_BYTES = 4 << 30


@contextmanager
def open_audio(source: Source, track: Track = None) -> Iterator[Decoded]:
    with ExitStack() as stack:
        path = None
        if source == "-":
            if sys.stdin.isatty():
                raise BinshiftError("it is a terminal; pipe audio in, or name a file")
            source = sys.stdin.buffer
        elif isinstance(source, str | os.PathLike):
            path = Path(source) if Path(source).is_file() else None
            source = stack.enter_context(Path(source).open("rb"))
        if not (head := source.read(wav.HEAD_BYTES)):
            raise BinshiftError("the file is empty (0 bytes)")
        if not (audio := wav.decode(head, source, path.stat().st_size if path else 0)):
            path = path or _spool(head, source, stack)
            if not (audio := sndfile.decode(path, head, stack)):
                from binshift.formats.audio_decoders import pyav  # loads FFmpeg, so only here

                yield pyav.decode(path, track, stack)
                return
        check_track(track, 1)
        yield audio


def _spool(head: bytes, rest: IO[bytes], stack: ExitStack) -> Path:
    """Copy a pipe to a temporary file, since all but WAV's decoder need to seek."""
    path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="binshift-")), "piped")
    with naming_file(path), path.open("wb") as copy:
        while head:
            copy.write(head)
            if copy.tell() > MAX_PIPED_BYTES:
                raise BinshiftError(f"over the limit of {MAX_PIPED_BYTES >> 30} GB for a pipe")
            head = rest.read(1 << 20)
    return path

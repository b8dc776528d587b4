"""Hand a path, a binary file or standard input to the decoder for its content."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from binshift.errors import BinshiftError
from binshift.formats.audio_decoders import ffmpeg, mp3, ogg, opus, sndfile, wav
from binshift.formats.audio_decoders.decoded import Decoded, truncated

Source = str | os.PathLike[str] | IO[bytes]

MAX_PIPED_BYTES = 4 << 30


@contextmanager
def open_audio(source: Source) -> Iterator[Decoded]:
    with ExitStack() as stack:
        path = None
        if source == "-":
            if sys.stdin.isatty():
                raise BinshiftError("it is a terminal; pipe audio in, or name a file")
            file: IO[bytes] = sys.stdin.buffer
        elif isinstance(source, str | os.PathLike):
            file = stack.enter_context(Path(source).open("rb"))
            path = Path(source) if Path(source).is_file() else None
        else:
            file = source
        head = file.read(wav.HEAD_BYTES)
        if not head:
            raise BinshiftError("the file is empty (0 bytes)")
        if layout := wav.find_layout(head):
            yield wav.decode(layout, head, file, path.stat().st_size if path else 0)
        else:
            yield _open_file(path or _spool(head, file, stack), head, stack)


def _open_file(path: Path, head: bytes, stack: ExitStack) -> Decoded:
    if head.startswith(ogg.MAGIC):
        file = stack.enter_context(path.open("rb"))
        streams, last_granule = ogg.survey(file)
        if streams > 1:  # libsndfile would stop after the first; ffmpeg sees gaps between them.
            return stack.enter_context(ffmpeg.decode(path, "it has several Ogg streams", ()))
        if decoded := opus.decode(file, last_granule):
            return decoded
    raw = stack.enter_context(path.open("rb", buffering=0))
    if decoded := stack.enter_context(mp3.decode(raw)):
        return decoded
    raw.seek(0)
    if decoded := stack.enter_context(sndfile.decode(raw, head)):
        return decoded
    if head.startswith(b"RIFF") and b"data" not in head and len(head) < 100:
        raise truncated("it ends within its header")
    if head.startswith(b"NIST_1A") and b"law,embedded-shorten" in head[:1024]:
        raise BinshiftError("shortened µ-law SPHERE; convert it with `sph2pipe -f wav`")
    why = "not WAV, FLAC, MP3, Ogg or plain SPHERE, but perhaps M4A or video"
    return stack.enter_context(ffmpeg.decode(path, why))


def _spool(head: bytes, rest: IO[bytes], stack: ExitStack) -> Path:
    """Copy a pipe to a temporary file, since the other decoders need to seek."""
    copy = stack.enter_context(tempfile.NamedTemporaryFile(prefix="binshift-"))  # noqa: SIM115
    copy.write(head)
    while chunk := rest.read(1 << 20):
        copy.write(chunk)
        if copy.tell() > MAX_PIPED_BYTES:
            limit = f"{MAX_PIPED_BYTES >> 30} GB"
            raise BinshiftError(f"over the limit of {limit} for a pipe; name a file or pipe WAV")
    copy.flush()
    return Path(copy.name)

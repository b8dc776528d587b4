"""MP3, read to its true end.

libsndfile stops at the length it expects: the one in the first frame, which files joined end to
end outrun, or else a guess from the first frame's bit rate. In a pipe it expects none.
"""

import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO

from binshift.errors import BinshiftError
from binshift.formats.audio_decoders import sndfile
from binshift.formats.audio_decoders.decoded import Decoded, bytes_missing, followed_by

FRAME = re.compile(rb"\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff]")
# Xing's header, with the numbers of frames and of bytes.
LENGTH = re.compile(rb"(?s).{13,38}(Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})")
ANOTHER_FILE = re.compile(rb"(?s)(TAG.{125})?(ID3|" + FRAME.pattern + rb").{2000}")
PEEK_BYTES = 4096


@contextmanager
def decode(file: IO[bytes]) -> Iterator[Decoded | None]:
    """None unless the (unbuffered) file is MPEG audio."""
    start = 0
    while (head := _peek(file, start)).startswith(b"ID3"):
        start += 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10])))
    if not FRAME.match(head):
        yield None
        return
    if length := LENGTH.match(head):
        declared, held = int.from_bytes(length[2], "big"), file.seek(0, os.SEEK_END) - start
        if held < 0.99 * declared:
            raise bytes_missing(held, declared)
        if not ANOTHER_FILE.match(_peek(file, start + declared)):
            file.seek(0)
            with sndfile.decode(file, head) as decoded:
                yield decoded
            return
        head = head.replace(length[1], bytes(4), 1)
    file.seek(start + len(head))
    with _piped(head, file) as pipe, sndfile.decode(pipe, head) as decoded:

        def check_ending() -> None:
            if len(FRAME.findall(pipe.read(4 * PEEK_BYTES))) > 8:
                raise BinshiftError("the sample rate or the channels change within the file")

        yield decoded and replace(decoded, blocks=followed_by(decoded.blocks, check_ending))


def _peek(file: IO[bytes], position: int) -> bytes:
    file.seek(position)
    return file.read(PEEK_BYTES)


@contextmanager
def _piped(head: bytes, rest: IO[bytes]) -> Iterator[IO[bytes]]:
    reading_end, writing_end = os.pipe()

    def feed() -> None:
        with suppress(BrokenPipeError), os.fdopen(writing_end, "wb") as pipe:
            pipe.write(head)
            shutil.copyfileobj(rest, pipe)

    feeder = threading.Thread(target=feed, daemon=True)
    feeder.start()
    try:
        with os.fdopen(reading_end, "rb") as pipe:
            yield pipe
    finally:
        feeder.join()

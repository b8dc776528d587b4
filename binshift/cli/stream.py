"""Follow the speakers of live audio: mono 16-bit PCM in, a line of JSON for each event out.

  {"type": "turn", "start": 0.31, "end": 6.02, "speaker": "speaker1"}
  {"type": "change", "time": 6.2, "decided": 7.5}

examples:
  arecord -q -t raw -f S16_LE -r 16000 -c 1 | binshift stream
  ffmpeg -v error -i talk.mp4 -f s16le -ac 1 -ar 8000 - | binshift stream --rate 8000
"""

import argparse
import json
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from binshift.cli import options
from binshift.errors import BinshiftError

_READ_BYTES = 1 << 16
_FILE_HEADERS = (b"RIFF", b"RF64", b"FORM", b"fLaC", b"OggS", b"NIST", b"ID3\x03", b"ID3\x04")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rate",
        type=options.counting_number,
        default=16_000,
        metavar="HZ",
        help="(default: 16000)",
    )
    options.add_model_options(parser, accurate=False)


def run(args: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        raise BinshiftError("pipe raw audio into standard input; see binshift stream --help")
    import numpy as np

    from binshift.streaming.stream import Stream

    stream = Stream(args.rate, model=args.model)
    with _interrupt_ends_input(sys.stdin.fileno()):
        for chunk in _whole_samples(sys.stdin.fileno()):
            _print(stream.push(np.frombuffer(chunk, "<i2")))
        _print(stream.finish())
    return 0


@contextmanager
def _interrupt_ends_input(descriptor: int) -> Iterator[None]:
    """Ctrl-C is the usual end of a live stream, so it waits until the last turn is out."""
    interrupted = False

    def end_input(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        os.dup2(os.open(os.devnull, os.O_RDONLY), descriptor)
        signal.signal(signal.SIGINT, before)

    before = signal.signal(signal.SIGINT, end_input)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if interrupted:
        raise KeyboardInterrupt


def _whole_samples(descriptor: int) -> Iterator[bytes]:
    """Whatever has arrived, without waiting for a buffer to fill."""
    data, started = b"", False
    while chunk := os.read(descriptor, _READ_BYTES):
        data += chunk
        if not started and data.startswith(_FILE_HEADERS):
            raise BinshiftError(
                "standard input is an audio file, not raw samples; decode it first, as with "
                "ffmpeg -i FILE -f s16le -ac 1 -ar 16000 -"
            )
        if started := started or len(data) >= 4:
            whole = len(data) - len(data) % 2
            yield data[:whole]
            data = data[whole:]


def _print(events: Iterable[NamedTuple]) -> None:
    for event in events:
        print(json.dumps({"type": type(event).__name__.lower(), **event._asdict()}), flush=True)

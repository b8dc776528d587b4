"""Follow the speakers of live audio: WAV or mono 16-bit PCM in, a line of JSON for each event out.

  {"type": "speaker", "start": 0.31, "speaker": "speaker1", "decided": 1.2}
  {"type": "turn", "start": 0.31, "end": 6.02, "speaker": "speaker1"}
  {"type": "change", "time": 6.2, "decided": 7.2}

A `speaker` event is provisional; turns and changes are final.

examples:
  arecord -q -f S16_LE -r 16000 | binshift stream
  ffmpeg -v error -i talk.mp4 -f s16le -ac 1 -ar 8000 - | binshift stream --rate 8000
"""

from __future__ import annotations

import argparse
import json
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from binshift.cli import options
from binshift.errors import BinshiftError

if TYPE_CHECKING:
    from binshift.streaming.events import Event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    number = options.counting_number
    text = "of raw samples; a WAV states its own (default: 16000)"
    parser.add_argument("--rate", type=number, default=16_000, metavar="HZ", help=text)
    text = "seconds from a turn's start to its label; longer is more accurate (default: 1.5)"
    parser.add_argument("--latency", type=float, metavar="S", help=text)
    text = "rttm gives the turns alone (default: json)"
    parser.add_argument("--format", choices=("json", "rttm"), default="json", help=text)
    group = parser.add_argument_group("speakers")
    group.add_argument("--num-speakers", type=number, metavar="N", help="how many will speak")
    group.add_argument("--max-speakers", type=number, metavar="N", help="the most labels to give")
    options.add_known_options(group, save=False)
    options.add_model_options(parser, accurate=False)


def run(args: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        raise BinshiftError("pipe audio into standard input; see binshift stream --help")
    from binshift.core.arrays import SAMPLE_RATE
    from binshift.formats.live_audio import read_live
    from binshift.streaming.pace import LATENCY
    from binshift.streaming.stream import Stream

    stream = Stream(
        SAMPLE_RATE,
        speaker_events=True,
        latency=LATENCY if args.latency is None else args.latency,
        num_speakers=args.num_speakers,
        max_speakers=args.max_speakers,
        known=args.known,
        model=args.model,
    )
    descriptor = sys.stdin.fileno()
    with _interrupt_ends_input(descriptor), open(descriptor, "rb", 0, closefd=False) as pipe:
        try:
            for samples in read_live(pipe, args.rate):
                _print(stream.push(samples), args.format)
        except BinshiftError as error:
            _print(stream.finish(), args.format)
            raise BinshiftError(f"standard input: {error}") from None
        _print(stream.finish(), args.format)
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
        if interrupted:  # also in place of the complaint that a WAV was cut short
            raise KeyboardInterrupt


def _print(events: Iterable[Event], format_: str) -> None:
    from binshift.formats.rttm import format_rttm
    from binshift.turns import Turn

    for event in events:
        if format_ == "json":
            fields = {"type": type(event).__name__.lower(), **event._asdict()}
            print(json.dumps(fields, ensure_ascii=False), flush=True)
        elif isinstance(event, Turn):
            print(format_rttm("stdin", [event]), end="", flush=True)

"""Compressed audio: reading beside soundfile with soxr, and a second core's gain.

BINSHIFT_BASELINE may name another version's `binshift` command, to compare an hour of MP3 with.
"""

import os
import tempfile
from pathlib import Path

import soundfile
import soxr
from harness import (
    BINSHIFT,
    command,
    need_corpus,
    need_program,
    on_threads,
    print_table,
    race,
    speedup,
)

from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.audio import read_blocks

ENCODINGS = {
    "mp3": "-ar 44100 -ac 2 -b:a 128k -compression_level 7",
    "opus": "-ac 1 -b:a 32k -compression_level 2",
    "m4a": "-ar 44100 -ac 2 -b:a 128k -aac_coder fast",
}


def reading(path):
    def peer():
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        return soxr.resample(samples.mean(axis=1), rate, SAMPLE_RATE)

    ours, theirs = race(lambda: sum(map(len, read_blocks(path))), peer)
    return speedup(f"reading two minutes of {path.suffix[1:]}", ours, "soundfile and soxr", theirs)


def diarizing(hour):
    what, words = f"an hour of {hour.suffix[1:]}", ("diarize", hour)
    contenders = [on_threads(count, *BINSHIFT, *words) for count in (1, 2)]
    if hour.suffix == ".mp3" and (baseline := os.environ.get("BINSHIFT_BASELINE")):
        contenders.append(on_threads(1, baseline, *words))
    one, two, *others = race(*contenders, repeats=2)
    yield speedup(f"{what}, two threads", two, "one thread", one, at_least=1.6)
    for other in others:
        yield speedup(f"{what}, one thread", one, "the baseline", other, at_least=0.91)


def main():
    ffmpeg = (need_program("ffmpeg"), "-v", "error")
    source = need_corpus() / "conversations" / "test" / "studio01.opus"
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for suffix, options in ENCODINGS.items():
            short, hour = Path(folder, f"short.{suffix}"), Path(folder, f"hour.{suffix}")
            command(*ffmpeg, "-i", source, "-t", 120, *options.split(), short)()
            command(*ffmpeg, "-stream_loop", -1, "-i", short, "-t", 3600, "-c", "copy", hour)()
            rows += [] if suffix == "m4a" else [reading(short)]
            rows += diarizing(hour)
    print_table("Audio", rows)

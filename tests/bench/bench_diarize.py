"""`binshift diarize` as a whole command, start-up included: speed, jobs, and long recordings."""

import tempfile
from pathlib import Path

import numpy as np
import python_speech_features
import soundfile
from harness import (
    BINSHIFT,
    Row,
    at_most,
    command,
    measure,
    need_corpus,
    print_table,
    race,
    speedup,
)

from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.audio import read_audio

DIARIZE = (*BINSHIFT, "diarize")
MINUTE = 60 * SAMPLE_RATE
BATCH_FILES = 6


def an_hour():
    """Wide-band test conversations end to end. With its many speakers it is a hard hour."""
    paths = sorted((need_corpus() / "conversations" / "test").glob("[rs]*.opus"))
    samples = np.resize(np.concatenate([read_audio(path) for path in paths]), 60 * MINUTE)
    return (samples.clip(-1, 1) * 32767).astype(np.int16)


def write_wav(path, samples, repeats=1):
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1, "PCM_16") as file:
        for _ in range(repeats):
            file.write(samples)
    return path


def clip_rows(folder, samples):
    clip = command(*DIARIZE, write_wav(folder / "clip.wav", samples[: MINUTE // 2]))
    clip()  # compiles the kernels, if this is the first run
    return [at_most("a 30 s clip", *race(clip, repeats=5), 1.2, "s")]


def hour_rows(hour, samples):
    def peer():
        for minute in samples.reshape(-1, MINUTE):
            python_speech_features.mfcc(minute, SAMPLE_RATE)

    ours, theirs = race(command(*DIARIZE, hour), peer)
    unit = f"times python_speech_features' MFCC alone ({ours:.2f} s, {theirs:.2f} s)"
    return [
        at_most("an hour of WAV", ours / theirs, 1.5, unit),
        Row("the same", f"{3600 / ours:,.0f} times real time"),
    ]


def batch_rows(folder, hour):
    (batch := folder / "batch").mkdir()
    for number in range(BATCH_FILES):
        (batch / f"{number}.wav").symlink_to(hour)
    two, one = race(*(command(*DIARIZE, batch, "--jobs", jobs) for jobs in (2, 1)), repeats=1)
    return [speedup(f"{BATCH_FILES} one-hour files, --jobs 2", two, "one job", one, at_least=1.8)]


def length_rows(folder, samples):
    one, four, ten = (
        measure(*DIARIZE, write_wav(folder / "long.wav", samples, hours)) for hours in (1, 4, 10)
    )
    unit = f"times as long ({ten.seconds:.1f} s, {one.seconds:.2f} s)"
    return [
        Row("memory, 1 and 10 hours", f"{one.megabytes:,.0f} and {ten.megabytes:,.0f} MB"),
        at_most("memory, 4 hours", four.megabytes, 700, "MB"),
        at_most("10 hours against one", ten.seconds / one.seconds, 12, unit),
    ]


def main():
    samples = an_hour()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        hour = write_wav(folder / "hour.wav", samples)
        rows = clip_rows(folder, samples) + hour_rows(hour, samples)
        rows += batch_rows(folder, hour) + length_rows(folder, samples)
    print_table("binshift diarize", rows)

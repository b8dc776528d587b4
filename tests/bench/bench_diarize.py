"""`binshift diarize` as a whole command, start-up included: the first run, an hour, and ten."""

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
    on_threads,
    print_table,
    race,
    speedup,
)

from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.audio import read_audio

DIARIZE = (*BINSHIFT, "diarize")
MINUTE = 60 * SAMPLE_RATE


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


def first_run_rows(folder, samples):
    clip = write_wav(folder / "clip.wav", samples[: 2 * MINUTE])
    run = command("env", f"NUMBA_CACHE_DIR={folder / 'kernels'}", *DIARIZE, clip)
    (first,), (later,) = race(run, repeats=1), race(run)
    unit = f"times a later run ({first:.1f} s, {later:.2f} s)"
    return [at_most("the first run, on two minutes", first / later, 8, unit)]


def hour_rows(hour, samples):
    def peer():
        for minute in samples.reshape(-1, MINUTE):
            python_speech_features.mfcc(minute, SAMPLE_RATE)

    one, two, theirs = race(*(on_threads(n, *DIARIZE, hour) for n in (1, 2)), peer)
    return [
        speedup("an hour of WAV", one, "python_speech_features' MFCC alone", theirs, 1.25),
        Row("the same", f"{3600 / one:,.0f} times real time"),
        speedup("the same, two threads", two, "one thread", one),
    ]


def memory_rows(folder, samples):
    """Clustering counts repeated audio once, so ten different hours would take somewhat more."""
    one, ten = (
        measure(*DIARIZE, write_wav(folder / "long.wav", samples, hours)) for hours in (1, 10)
    )
    unit = f"times as long ({ten.seconds:.1f} s, {one.seconds:.2f} s)"
    return [
        Row("memory, an hour", f"{one.megabytes:,.0f} MB"),
        at_most("memory, that hour ten times", ten.megabytes, 700, "MB"),
        at_most("10 hours against one", ten.seconds / one.seconds, 12, unit),
    ]


def main():
    samples = an_hour()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        hour = write_wav(folder / "hour.wav", samples)
        rows = first_run_rows(folder, samples) + hour_rows(hour, samples)
        rows += memory_rows(folder, samples)
    print_table("binshift diarize", rows)

"""senko beside `binshift diarize` and `binshift diarize --accurate`: error, CPU time and memory.

    SENKO_PYTHON=path/to/python tests/bench/run.sh senko

SENKO_PYTHON is a Python with senko, torch and onnx. If senko's wheel dies of an illegal
instruction (it needs AVX-512), install it with `pip install --no-binary senko senko`.
BINSHIFT_CONVERSATIONS is how many test conversations to take (3; 30 is all), and
BINSHIFT_EMBEDDER names an embedder in place of the export of senko's own. BINSHIFT_HOUR=1 adds
the peak memory of --accurate on an hour, which takes another minute.
"""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from harness import (
    BINSHIFT,
    MissingPeerError,
    Row,
    at_most,
    measure,
    need_corpus,
    on_threads,
    print_table,
    race,
    speedup,
)

from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.audio import read_audio, write_wav
from binshift.formats.rttm import read_rttm
from binshift.scoring.der import Errors, score_recording

SENKO = """
import pathlib, sys, senko
_, flag, output, *inputs = sys.argv
diarizer = senko.Diarizer(device="cpu", warmup=False)
diarizer.logical_cores = 1  # or its idle threads spin, and count against it
pathlib.Path(output).mkdir(exist_ok=True)
for path in map(pathlib.Path, inputs):
    turns = (diarizer.diarize(str(path)) or {}).get("raw_segments", [])
    pathlib.Path(output, path.stem + ".rttm").write_text("".join(
        f"SPEAKER {path.stem} 1 {max(0, t['start']):.3f} {t['end'] - max(0, t['start']):.3f}"
        f" <NA> <NA> {t['speaker']} <NA> <NA>\\n" for t in turns))
"""


def export_embedder(python):
    script = Path(__file__).with_name("export_campplus.py")
    done = subprocess.run([python, script], check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout.splitlines()[-1]


def error_rate(sources, output):
    total = Errors()
    for source in sources:
        reference = read_rttm(source.with_suffix(".rttm"))[source.stem]
        found = read_rttm(output / f"{source.stem}.rttm").get(source.stem, [])
        total += score_recording(reference, found, collar=0.25)
    return total.der


def compare(systems, sources, folder):
    sounds = [read_audio(source) for source in sources]
    inputs = [folder / f"{source.stem}.wav" for source in sources]
    for path, sound in zip(inputs, sounds, strict=True):
        write_wav(path, sound)
    write_wav(folder / "short.wav", sounds[0][: 8 * SAMPLE_RATE])

    rows, whole, working = [], {}, {}
    for name, (words, _) in systems.items():
        # A new folder each time, or binshift would skip what it has done.
        short = folder / "short.wav"
        measure(*words, "-o", folder / f"{name}-first", short)  # fills the caches
        start_up = measure(*words, "-o", folder / f"{name}-again", short)
        usage = measure(*words, "-o", folder / name, short, *inputs)
        whole[name], working[name] = usage.cpu_seconds, usage.cpu_seconds - start_up.cpu_seconds
        figures = f"{error_rate(sources, folder / name):.1f}%, {usage.megabytes:,.0f} MB"
        rows.append(Row(f"{name}: DER and peak memory", figures))
    for name, (_, target) in systems.items():
        if target:
            for what, times in (("with start-up", whole), ("without start-up", working)):
                label = f"{name}: CPU time {what}"
                rows.append(speedup(label, times[name], "senko", times["senko"], target))
    together = folder / "together.wav"
    write_wav(together, np.concatenate(sounds))
    one, two = race(*(on_threads(n, *systems["accurate"][0], together) for n in (1, 2)), repeats=1)
    rows.append(speedup("accurate: one file, two threads", two, "one thread", one, 1.7))
    return rows, np.concatenate(sounds)


def write_hour(path, sound):
    """In parts, since a child's peak memory starts from ours."""
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1, "PCM_16") as file:
        while left := 3600 * SAMPLE_RATE - file.frames:
            file.write(sound[:left])


def main():
    if not (python := os.environ.get("SENKO_PYTHON")):
        raise MissingPeerError("set SENKO_PYTHON to a Python that has senko, torch and onnx")
    embedder = os.environ.get("BINSHIFT_EMBEDDER") or export_embedder(python)
    accurate = (*BINSHIFT, "diarize", "--accurate", "--embedder", embedder)
    systems = {
        "senko": ((python, "-c", SENKO), None),
        "default": ((*BINSHIFT, "diarize"), 100),
        "accurate": (accurate, 10),
    }
    # In order of their numbers, so that each three in a row cover the three conditions.
    everything = (need_corpus() / "conversations" / "test").glob("*.opus")
    sources = sorted(everything, key=lambda path: (path.stem[-2:], path.stem))
    sources = sources[: int(os.environ.get("BINSHIFT_CONVERSATIONS", 3))]
    with tempfile.TemporaryDirectory() as folder:
        rows, sound = compare(systems, sources, Path(folder))
        if os.environ.get("BINSHIFT_HOUR"):
            write_hour(Path(folder, "hour.wav"), sound)
            usage = measure(*accurate, Path(folder, "hour.wav"))
            rows.append(at_most("accurate: peak memory on an hour", usage.megabytes, 700, "MB"))
    minutes = len(sound) / SAMPLE_RATE / 60
    print_table(f"senko, on {len(sources)} test conversations ({minutes:.0f} minutes)", rows)

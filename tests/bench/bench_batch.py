"""A batch of short files through the command: on one core, on all, and again with nothing to do."""

import tempfile
from pathlib import Path

from harness import BINSHIFT, Row, measure, need_corpus, print_table, speedup

from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.audio import read_audio, write_wav

FILES, SECONDS = 2000, 3


def main():
    samples = read_audio(min((need_corpus() / "conversations" / "dev").glob("*.opus")))
    size = SECONDS * SAMPLE_RATE
    step = (len(samples) - size) // FILES
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for number in range(FILES):
            write_wav(folder / "in" / f"{number}.wav", samples[number * step :][:size])
        diarize = ("env", "-u", "OMP_NUM_THREADS", *BINSHIFT, "diarize")
        measure(*diarize, folder / "in" / "0.wav")  # fills the kernels' cache
        one = measure(*diarize, folder / "in", "-o", folder / "one", "--jobs", 1)
        first, again = (measure(*diarize, folder / "in", "-o", folder / "all") for _ in range(2))
    rows = [
        Row("one core", f"{1000 * one.seconds / FILES:.1f} ms a file"),
        speedup("the default", first.seconds, "one core", one.seconds),
        speedup("a rerun", again.seconds, "the first run", first.seconds),
    ]
    print_table(f"{FILES:,} files of {SECONDS} s", rows)

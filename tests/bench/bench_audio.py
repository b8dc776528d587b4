"""Reading audio as 16 kHz mono, beside soundfile with soxr."""

import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr
from harness import need_corpus, print_table, race, speedup

from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.audio import read_audio, read_blocks


def row(what, path):
    def peer():
        samples, rate = soundfile.read(path, dtype="float32")
        mono = samples.mean(axis=1) if samples.ndim > 1 else samples
        return mono if rate == SAMPLE_RATE else soxr.resample(mono, rate, SAMPLE_RATE)

    hours = soundfile.info(path).duration / 3600
    ours, theirs = race(lambda: sum(map(len, read_blocks(path))), peer)
    return speedup(what, ours / hours, "soundfile and soxr", theirs / hours)


def main():
    opus = need_corpus() / "conversations" / "test" / "studio01.opus"
    mono = read_audio(opus)
    stereo = np.outer(soxr.resample(mono, SAMPLE_RATE, 44100), [1, 0.8])
    rows = [row("Opus, mono", opus)]
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("WAV", "FLAC", "MP3"):
            path = Path(folder, f"sound.{kind}")
            for what, samples, rate in (("mono", mono, SAMPLE_RATE), ("stereo", stereo, 44100)):
                soundfile.write(path, samples, rate)
                rows.append(row(f"{kind}, {rate / 1000:g} kHz {what}", path))
    print_table("Reading an hour of audio", rows)

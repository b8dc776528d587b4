"""The stream's share of a core, and its memory as hours go by. BINSHIFT_STREAM_HOURS sets them."""

import os
import resource
import time

import numpy as np
from harness import Row, at_most, need_corpus, print_table

from binshift import Stream
from binshift.formats.audio import read_audio

HOURS = float(os.environ.get("BINSHIFT_STREAM_HOURS", "10"))
RATE = 16_000


def cpu_share(stream, samples, seconds, chunk):
    """Percent of a core, over the samples in a loop."""
    start = time.process_time()
    for first in range(0, round(seconds * RATE), chunk):
        first %= len(samples) - chunk
        stream.push(samples[first : first + chunk])
    return 100 * (time.process_time() - start) / seconds


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    folders = sorted((need_corpus() / "speech" / "test").iterdir())
    paths = [path for folder in folders[::2] for path in sorted(folder.iterdir())[:2]]
    many = np.concatenate([read_audio(path) for path in paths])
    one = np.concatenate([read_audio(path) for path in sorted(folders[-1].iterdir())])
    sounds = {"many speakers": many, "one speaker": one, "silence": np.zeros(RATE * 9, np.float32)}

    stream = Stream(RATE)
    cpu_share(stream, many, 60, RATE)  # loads the kernels
    live = cpu_share(stream, many, 600, RATE // 50)
    rows, before = [at_most("in chunks of 20 ms", live, 0.5, "% of a core")], peak_megabytes()
    for name, samples in sounds.items():
        share = cpu_share(stream, samples, HOURS * 3600 / len(sounds), RATE)
        rows.append(at_most(f"{name}, {HOURS / len(sounds):.1f} h", share, 0.5, "% of a core"))
    rows.append(Row("peak memory after ten minutes", f"{before:.0f} MB"))
    rows.append(at_most(f"its growth in {HOURS:g} h more", peak_megabytes() - before, 5, "MB"))
    print_table("Stream", rows)

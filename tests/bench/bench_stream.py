"""The stream's accuracy, delay and cost, for the bundled model.

BINSHIFT_STREAM_PARTS chooses among accuracy, curve, return and hours; all but the last by default.
BINSHIFT_STREAM_HOURS sets the length of that one.
"""

import os
import resource
import time
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
from harness import Row, at_most, need_corpus, print_table

import binshift
from binshift.formats.audio import read_audio
from binshift.recipe.streaming import final_turns, label_delays, measure
from binshift.scoring.der import Errors, score_recording

PARTS = os.environ.get("BINSHIFT_STREAM_PARTS", "accuracy,curve,return").split(",")
HOURS = float(os.environ.get("BINSHIFT_STREAM_HOURS", "10"))
RATE = 16_000


def conversations(name, step=1):
    """(name, samples, reference), one at a time."""
    for rttm in sorted((need_corpus() / "conversations" / name).glob("*.rttm"))[::step]:
        audio = next(path for path in rttm.parent.glob(f"{rttm.stem}.*") if path != rttm)
        yield rttm.stem, read_audio(audio), binshift.read_rttm(rttm)[rttm.stem]


def follow(recordings, **options):
    rows = []
    for name, samples, reference in recordings:
        stream, start = binshift.Stream(RATE, speaker_events=True, **options), time.process_time()
        events = stream.push(samples) + stream.finish()
        cost = {"cpu": time.process_time() - start, "seconds": len(samples) / RATE}
        rows.append({"name": name, "delays": label_delays(events), **cost})
        rows[-1] |= measure(reference, events)
    return pd.DataFrame(rows)


def rates(rows):
    """The DER of the final turns and of the early labels, and the median delay."""
    final = (rows.missed + rows.false_alarm + rows.confusion).sum()
    scored = rows.scored.sum() / 100
    return final / scored, rows.early_error.sum() / scored, np.median(rows.delays.sum())


def accuracy():
    real = list(conversations("real"))
    calls = [one for one in real if one[0].startswith("call")]
    errors = [score_recording(truth, binshift.diarize(x, RATE), 0.25) for _, x, truth in calls]
    off_line, on_real = sum(errors, Errors()).der, follow(real)
    for name, rows, most in (
        ("test", follow(conversations("test")), 7),
        (
            f"real, calls (off-line {off_line:.1f})",
            on_real[on_real.name.str[:4] == "call"],
            off_line + 4,
        ),
        ("real, all", on_real, 28),
    ):
        final, early, delay = rates(rows)
        yield at_most(f"{name}: DER of the final turns", final, round(most, 1), "%")
        yield at_most("of the early labels", early, round(final + 5, 1), "%")
        yield at_most("median time from a turn's start to its label", delay, 2, "s")


def curve():
    recordings = list(conversations("test", step=3))
    for latency in (0.5, 1, 1.5, 3, 10):
        rows = follow(recordings, latency=latency)
        text = "DER {:.1f}, of the early labels {:.1f}, after {:.1f} s".format(*rates(rows))
        share = 100 * rows.cpu.sum() / rows.seconds.sum()
        yield Row(f"--latency {latency}, on a third of test", f"{text}; {share:.2f}% of a core")


def voices(number, turns, seconds=12, part="test"):
    """For each of `number` speakers, some turns in which nothing is said twice."""
    found = []
    for folder in sorted((need_corpus() / "speech" / part).iterdir(), key=lambda f: f.name[::-1]):
        own, said = [], np.empty(0, np.float32)
        for path in sorted(folder.iterdir()):
            if len(said := np.append(said, read_audio(path))) >= seconds * RATE:
                own, said = [*own, said], said[:0]
            if len(own) == turns:
                found.append(own)
                break
        if len(found) == number:
            break
    return found


def returning(part="test"):
    """Fifty people speak in turn, which takes over ten minutes, and then again in that order."""
    speakers = voices(50, 2, part=part)
    parts = [own[n] for n in range(2) for own in speakers]
    stream, events, start = binshift.Stream(RATE), [], time.process_time()
    for samples in parts:
        for first in range(0, len(samples), RATE // 50):
            events += stream.push(samples[first : first + RATE // 50])
    edges = np.cumsum([0, *map(len, parts)]) / RATE
    share = 100 * (time.process_time() - start) / edges[-1]
    turns, labels = final_turns(events + stream.finish()), []
    for begin, end in pairwise(edges):
        shared = Counter()
        for turn in turns:
            shared[turn.speaker] += max(min(turn.end, end) - max(turn.start, begin), 0)
        labels.append(shared.most_common(1)[0][0])
    before, after = np.reshape(labels, (2, -1))
    kept, away = np.mean(before == after), edges[len(speakers)] / 60
    what = f"{len(speakers)} people return after {away:.0f} minutes, and get their old label"
    yield Row(what, f"{kept:.0%}, with {len(set(before))} labels", "90% or more", bool(kept >= 0.9))
    yield at_most("meanwhile, in chunks of 20 ms", share, 1, "% of a core")


def hours():
    """Fifty speakers in random order. Hours of one speaker, or of silence, cost less."""
    turns = [turn for own in voices(50, 4, seconds=5) for turn in own]
    stream, rng, peaks = binshift.Stream(RATE), np.random.default_rng(0), []
    for tenth in range(1, 11):
        start, heard = time.process_time(), 0
        while heard < HOURS * 360:
            samples = turns[rng.integers(len(turns))]
            stream.push(samples)
            heard += len(samples) / RATE
        share = 100 * (time.process_time() - start) / heard
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
        yield at_most(f"50 speakers, up to hour {HOURS * tenth / 10:g}", share, 1, "% of a core")
    yield at_most("growth of peak memory after the first tenth", peaks[-1] - peaks[0], 5, "MB")


def main():
    parts = {"accuracy": accuracy, "curve": curve, "return": returning, "hours": hours}
    for name in PARTS:
        print_table(f"Stream: {name}", parts[name]())

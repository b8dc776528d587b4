"""BinSeg beside ruptures, and on ten hours against one."""

from functools import partial

import numpy as np
import ruptures
from harness import Row, at_most, need_corpus, print_table, race, speedup

from binshift.change.binseg import MIN_LENGTH, detect_changes
from binshift.change.features import binseg_features
from binshift.change.statistics import STATISTICS
from binshift.features.mfcc import mfcc
from binshift.formats.audio import read_audio

MINUTE, HOUR = 6000, 360_000
detect = partial(detect_changes, statistic=STATISTICS["ml"], threshold=85)


def voices(count):
    """The features of each of several test speakers."""
    folders = sorted((need_corpus() / "speech" / "test").iterdir())
    chosen = folders[:: len(folders) // count][:count]
    audio = ([read_audio(path) for path in sorted(folder.iterdir())[:8]] for folder in chosen)
    return [binseg_features(mfcc(np.concatenate(parts))) for parts in audio]


def record(speakers, frames, turn_lengths, rng):
    """The speakers take turns in order, each from a random place in their speech."""
    turns = []
    for number in range(frames // turn_lengths[0] + 1):
        voice = speakers[number % len(speakers)]
        first = rng.integers(len(voice))
        turns.append(voice[np.arange(first, first + rng.integers(*turn_lengths)) % len(voice)])
        if number % 100 == 0 and sum(map(len, turns)) > frames:
            break
    return np.concatenate(turns)[:frames]


def beside_ruptures(minute):
    found = detect(minute).tolist()
    peer = ruptures.Binseg("normal", min_size=MIN_LENGTH, jump=1)
    theirs = []

    def run_peer():
        theirs[:] = peer.fit(minute.astype(float)).predict(n_bkps=len(found))[:-1]

    (ours,), (other,) = race(lambda: detect(minute), repeats=20), race(run_peer, repeats=1)
    same = f"{len(set(found) & set(theirs))} of {len(found)}"
    return [
        speedup("a minute", ours, "ruptures", other, at_least=1000),
        Row("changes on the same frame as ruptures'", same),
    ]


def growth(what, hours):
    one, ten = race(lambda: detect(hours[:HOUR]), lambda: detect(hours), repeats=1)
    return [Row(f"{what}, an hour", f"{one:.2f} s"), at_most("ten hours", ten / one, 15, "times")]


def main():
    rng, speakers = np.random.default_rng(0), voices(40)
    mixed = record(speakers, 10 * HOUR, (200, 1120), rng)
    rows = beside_ruptures(mixed[:MINUTE]) + growth("40 speakers", mixed)
    alternating = record([speakers[0], speakers[-1]], 10 * HOUR, (500, 501), rng)
    print_table("BinSeg", rows + growth("two speakers who alternate", alternating))

"""`binshift tune` on ten short recordings: its time, and the error on others of their kind."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from harness import Row, at_most, measure, need_corpus, print_table

from binshift import diarize
from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.audio import read_audio
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.model import load_model
from binshift.training.simulation.channels import convolve, power, synthetic_room
from binshift.training.simulation.conversation import ConversationSettings, splice_conversation
from binshift.training.simulation.sounds import Sounds
from binshift.training.tuning import outcome
from binshift.turns import Turn, Turns

SECONDS, TUNED_ON, TESTED_ON = 45, 10, 20
SPLICING = ConversationSettings(0, (), (), (15, 25), 0.3, 0.15, 0.05, 0.5, 0.4)
OFF = ("moods", "reverberant", "bridged")  # the kinds on which the bundled model is off


def conversation(kind, speakers, rng):
    voices = {
        folder.name: [read_audio(path) for path in rng.permutation(sorted(folder.iterdir()))[:20]]
        for folder in rng.choice(speakers, rng.integers(2, 5), replace=False)
    }
    condition = "phone" if kind == "phone" else "studio"
    sounds = Sounds({}, {}, {})
    samples, turns = splice_conversation(voices, condition, SECONDS, sounds, SPLICING, rng)
    if kind == "reverberant":
        samples = convolve(samples, synthetic_room(rng, rng.uniform(1.2, 1.6)))
        samples *= 0.03 / np.sqrt(power(samples))
    return samples, bridged(turns, 2.0) if kind == "bridged" else turns


def bridged(turns, longest):
    """As labelled by someone who ends a turn only at a long pause, or at the next speaker."""
    joined = Turns(turns[:1])
    for turn in turns[1:]:
        last = joined[-1]
        if turn.speaker == last.speaker and turn.start - last.end <= longest:
            turn = Turn(joined.pop().start, max(turn.end, last.end), turn.speaker)
        joined.append(turn)
    return joined


def write_sets(kind, folder, seed=0):
    """FOLDER/tune and FOLDER/test, which have no speaker in common."""
    rng, source = np.random.default_rng(seed), "moods" if kind == "moods" else "speech/dev"
    speakers = rng.permutation(sorted((need_corpus() / source).iterdir()))
    for part, own, count in ("tune", speakers[::2], TUNED_ON), ("test", speakers[1::2], TESTED_ON):
        for number in range(count):
            samples, turns = conversation(kind, own, rng)
            write_rttm(path := folder / part / f"talk{number}.rttm", {path.stem: turns})
            soundfile.write(path.with_suffix(".wav"), samples, SAMPLE_RATE)


def der(folder, model):
    return outcome(
        (read_rttm(path)[path.stem], diarize(path.with_suffix(".wav"), model=model))
        for path in folder.glob("*.rttm")
    ).errors.der


def rows(kind, folder):
    write_sets(kind, folder)
    usage = measure(sys.executable, "-m", "binshift", "tune", folder / "tune", "-o", folder / "own")
    yield at_most(f"{kind}: time to tune", usage.seconds, 60, "s")
    before, after = (der(folder / "test", load_model(model)) for model in (None, folder / "own"))
    limit = 0.8 * before if kind in OFF else before + 0.5
    measured = f"{before:.2f} to {after:.2f}"
    yield Row(f"{kind}: DER of other speakers", measured, f"{limit:.2f} or less", after <= limit)


def main(kinds=(*OFF, "studio", "phone")):
    with tempfile.TemporaryDirectory() as folder:
        table = (row for kind in kinds for row in rows(kind, Path(folder, kind)))
        print_table("Tuning on ten recordings", table)

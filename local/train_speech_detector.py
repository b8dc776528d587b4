#!/usr/bin/env python
"""Train the speech detector on the conversations in DIR, and write its layers to OUT."""

from binshift.arrays import SAMPLE_RATE
from binshift.features.mfcc import MfccSettings, mfcc
from binshift.formats.archive import read_scp
from binshift.formats.rttm import read_rttm
from binshift.neural.storage import write_layers
from binshift.recipe import script
from binshift.recipe.lists import read_sounds
from binshift.recipe.training import last_model
from binshift.seeding import generator
from binshift.simulate.conversation import random_event
from binshift.speech.examples import bent_sounds, collect_examples
from binshift.speech.inputs import half_steps
from binshift.speech.training import DetectorTraining, train_detector
from binshift.turns import Turns


def main() -> None:
    args = script.parser(__doc__, "dir", "out").parse_args()
    settings, rng = script.settings("speech_training", DetectorTraining), generator("speech")
    turns, sounds = read_rttm(args.dir / "rttm"), read_sounds(args.dir.parent)
    examples = collect_examples(
        (features, turns.get(name, Turns()).speaking(len(features)))
        for name, features in read_scp(args.dir / "feats.scp")
    )
    events = (random_event(3 * SAMPLE_RATE, sounds, rng) for _ in range(1 + settings.updates // 3))
    features = script.settings("mfcc", MfccSettings)
    bent = bent_sounds([half_steps(mfcc(x, features)) for x in events], 4 * settings.updates, rng)
    updates = train_detector(
        lambda steps: examples.noisy(steps, bent, rng), len(examples.targets), settings, rng
    )
    write_layers(args.out, last_model(updates, settings.updates))


if __name__ == "__main__":
    script.run(main)

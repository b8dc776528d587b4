#!/usr/bin/env python
"""Train the speech detector on the conversations in DIR, and write its layers to OUT."""

from binshift.formats.archive import read_scp
from binshift.formats.rttm import read_rttm
from binshift.neural.storage import write_layers
from binshift.recipe import script
from binshift.recipe.training import last_model
from binshift.seeding import generator
from binshift.speech.training import DetectorTraining, train_detector, training_set
from binshift.turns import Turns


def main() -> None:
    args = script.parser(__doc__, "dir", "out").parse_args()
    settings = script.settings("speech_training", DetectorTraining)
    turns = read_rttm(args.dir / "rttm")
    inputs, targets = training_set(
        (mfcc, turns.get(name, Turns()).speaking(len(mfcc)))
        for name, mfcc in read_scp(args.dir / "feats.scp")
    )
    updates = train_detector(inputs, targets, settings, generator("speech detector"))
    write_layers(args.out, last_model(updates, settings.updates))


if __name__ == "__main__":
    script.run(main)

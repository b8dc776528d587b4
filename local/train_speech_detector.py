#!/usr/bin/env python
"""Train the speech detector on the conversations in DIR, and write its layers to OUT."""

import numpy as np

from binshift.formats.archive import read_scp
from binshift.formats.rttm import read_rttm
from binshift.recipe import script
from binshift.seeding import generator
from binshift.speech.storage import write_detector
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
    losses = []
    for loss, layers in train_detector(inputs, targets, settings, generator("speech detector")):  # noqa: B007
        losses.append(loss)
        if len(losses) % 500 == 0:
            print(f"update {len(losses)}/{settings.updates}: loss {np.mean(losses[-500:]):.4f}")
    write_detector(args.out, layers)


if __name__ == "__main__":
    script.run(main)

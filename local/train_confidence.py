#!/usr/bin/env python
"""Fit the turns' confidence to MODEL's errors on dev conversations, into MODEL/confidence.ark."""

import math

import numpy as np

from binshift.core.arrays import Floats
from binshift.diarization.confidence import write_confidence_model
from binshift.formats.datadir import read_datadir
from binshift.model import load_model
from binshift.pipeline import analyse, turns_of
from binshift.recipe import script
from binshift.recipe.conversations import conversations
from binshift.training.confidence import examples, train_confidence
from binshift.training.tuning import COLLAR

MOST_CONVERSATIONS = 240  # of a set; so few weights need no more


def main() -> None:
    args = script.parser(__doc__, "data", "model").parse_args()
    model = load_model(args.model)
    rows: list[tuple[Floats, Floats]] = []
    for folder in (args.data / "dev_conv", args.data / "conv_dev"):
        if not folder.is_dir():
            continue
        step = math.ceil(len(read_datadir(folder).wav) / MOST_CONVERSATIONS)
        for talk in conversations(folder, model, slice(0, None, step or 1)):
            analysis = analyse(talk.recording, talk.model)
            if turns := turns_of(analysis, model):
                spans = analysis.segmentation.subsegments
                rows += examples(analysis.subsegments, spans, turns, talk.reference, COLLAR)
    if not rows:
        print("no speech was found in dev conversations, so the bundled confidence will serve")
        return
    features, seconds = map(np.vstack, zip(*rows, strict=True))
    write_confidence_model(args.model, train_confidence(features, seconds))
    print(f"fitted the confidence to {len(features)} turns")


if __name__ == "__main__":
    script.run(main)

#!/usr/bin/env python
"""Tune the diarization of this job's band on dev conversations, into EXP/tuned/BAND.conf."""

from dataclasses import replace

from binshift.formats.config import write_config
from binshift.model import load_model
from binshift.recipe import script
from binshift.recipe.conversations import tuning_examples
from binshift.recipe.training import BANDS
from binshift.training.tuning import TuningSettings, tune


def main() -> None:
    args = script.parser(__doc__, "data", "exp", jobs=True).parse_args()
    model, tuning = load_model(args.exp / "model_parts"), script.settings("tuning", TuningSettings)
    for band in script.share(BANDS, args):
        examples = tuning_examples(args.data, model, band == "narrow")
        tuned = tune(examples, model, band == "narrow", tuning)
        settings = replace(getattr(model.settings, band), diarization=tuned)
        write_config(args.exp / "tuned" / f"{band}.conf", settings)


if __name__ == "__main__":
    script.run(main)

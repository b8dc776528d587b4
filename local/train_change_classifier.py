#!/usr/bin/env python
"""Train the network that judges proposed changes, on dev records and conversations."""

from binshift.change.classifier import write_classifier
from binshift.model import load_model
from binshift.recipe import script
from binshift.recipe.changes import need
from binshift.recipe.classifier_training import learn_classifier
from binshift.recipe.refining import (
    Labelled,
    RefiningSettings,
    dev_names,
    monologues,
    read_labelled,
)


def main() -> None:
    args = script.parser(__doc__, "data", "exp").parse_args()
    settings = script.settings("refine", RefiningSettings)
    model = load_model(need(args.exp / "model_parts", stage=7))
    recordings: list[Labelled] = []
    for data_set, count in settings.train.by_set.items():
        names = dev_names(args.data / data_set, count, for_training=True)
        for recording in read_labelled(args.data / data_set, names):
            recordings.append(recording)
            if data_set == "dev_mixed":
                recordings += monologues(recording, settings.monologues)
    write_classifier(args.exp / "tuned", learn_classifier(recordings, model, settings.judge))


if __name__ == "__main__":
    script.run(main)

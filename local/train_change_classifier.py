#!/usr/bin/env python
"""Train the change classifier on dev records and conversations."""

from binshift.change.classifier import FILE_NAME
from binshift.model import load_model
from binshift.neural.classifier import write_classifier
from binshift.recipe import script
from binshift.recipe.changes import need
from binshift.recipe.classifier_training import learn_classifier
from binshift.recipe.refining import Labelled, RefiningSettings, dev_recordings, monologues


def main() -> None:
    args = script.parser(__doc__, "data", "exp").parse_args()
    settings = script.settings("refine", RefiningSettings)
    model = load_model(need(args.exp / "model_parts", stage=7))
    recordings: list[Labelled] = []
    for data_set, recording in dev_recordings(args.data, settings.train, for_training=True):
        recordings.append(recording)
        if data_set == "dev_mixed":
            recordings += monologues(recording, settings.monologues)
    classifier = learn_classifier(recordings, model, settings.classifier, settings.live_share)
    write_classifier(args.exp / "tuned" / FILE_NAME, classifier)


if __name__ == "__main__":
    script.run(main)

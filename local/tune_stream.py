#!/usr/bin/env python
"""Tune the stream on dev: for the F of its changes, and the DER of its turns in conversations."""

from binshift.change.classifier import read_classifier
from binshift.change.settings import StreamSettings
from binshift.formats.config import write_config
from binshift.model import load_model
from binshift.recipe import script
from binshift.recipe.refining import RefiningSettings, dev_recordings
from binshift.recipe.streaming import changes_of, final_turns, make_events, track
from binshift.scoring.changes import ChangeScore, score_changes
from binshift.scoring.der import Errors, score_recording
from binshift.training.search import coordinate_search
from binshift.training.tuning import COLLAR

_LEAST_GAIN = 0.1  # points


def main() -> None:
    args = script.parser(__doc__, "data", "exp").parse_args()
    settings, tuned = script.settings("refine", RefiningSettings), args.exp / "tuned"
    model, classifier = load_model(args.exp / "model_parts"), read_classifier(tuned)
    recordings = dev_recordings(args.data, settings.tune_stream, for_training=False)
    tracked = [track(one.mfcc, model, classifier) for _, one in recordings]

    def cost(trial: StreamSettings) -> float:
        changes, errors = ChangeScore(), Errors()
        for (data_set, recording), ticks in zip(recordings, tracked, strict=True):
            events = make_events(ticks, trial)
            changes += score_changes(recording.changes, changes_of(events)[:, 0])
            if data_set == "dev_conv":
                errors += score_recording(recording.turns, final_turns(events), COLLAR)
        return 100 - changes.f + errors.der

    best = coordinate_search(model.settings.stream, settings.stream_moves, cost, _LEAST_GAIN)
    write_config(tuned / "stream.conf", best)


if __name__ == "__main__":
    script.run(main)

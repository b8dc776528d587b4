#!/usr/bin/env python
"""Try each threshold of the refined detector and of the stream on this job's dev recordings."""

from dataclasses import asdict

from binshift.change.classifier import read_classifier
from binshift.change.features import change_times
from binshift.change.refine import THRESHOLDS, refined_tree
from binshift.model import load_model
from binshift.recipe import script
from binshift.recipe.refining import (
    COLLAR,
    Labelled,
    Portion,
    RefiningSettings,
    dev_names,
    label,
    read_labelled,
    track,
)
from binshift.recipe.tables import write_tsv
from binshift.scoring.changes import score_changes
from binshift.scoring.der import score_recording


def main() -> None:
    args = script.parser(__doc__, "data", "exp", jobs=True).parse_args()
    settings = script.settings("refine", RefiningSettings)
    model, judge = load_model(args.exp / "model_parts"), read_classifier(args.exp / "tuned")

    def recordings(portion: Portion) -> list[tuple[str, Labelled]]:
        found = []
        for data_set, count in portion.by_set.items():
            names = script.share(dev_names(args.data / data_set, count, for_training=False), args)
            found += [(data_set, one) for one in read_labelled(args.data / data_set, names)]
        return found

    rows: list[dict[str, object]] = []
    for data_set, recording in script.progress(recordings(settings.tune), "recordings"):
        tree = refined_tree(recording.mfcc, model, judge)
        for threshold in THRESHOLDS:
            score = score_changes(recording.changes, change_times(tree.cut(threshold)))
            rows.append(
                {"system": "refined", "set": data_set, "threshold": threshold} | asdict(score)
            )
    for data_set, recording in script.progress(recordings(settings.tune_stream), "streams"):
        for threshold in settings.stream_thresholds:
            tracked = track(recording.mfcc, model, judge, threshold)
            for same_speaker in settings.same_speaker:
                changes, turns = label(tracked, same_speaker)
                score = score_changes(recording.changes, change_times(changes[:, 0]))
                confusion = score_recording(recording.turns, turns, COLLAR).confusion
                row = {"system": "stream", "set": data_set, "threshold": threshold, **asdict(score)}
                rows.append(row | {"same_speaker": same_speaker, "confusion": confusion})
    if rows:
        write_tsv(args.exp / "refine" / f"trials.{args.job}.tsv", rows)


if __name__ == "__main__":
    script.run(main)

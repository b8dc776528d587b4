#!/usr/bin/env python
"""Run the refined detector and the stream on this job's test records and conversations."""

from dataclasses import asdict

from binshift.change.binseg import detect_changes
from binshift.change.classifier import read_classifier
from binshift.change.features import binseg_features, change_times
from binshift.change.refine import refined_tree
from binshift.change.settings import ChangeSettings, RefineSettings, StreamSettings
from binshift.change.statistics import maximum_likelihood
from binshift.core.arrays import Ints
from binshift.formats.config import read_config
from binshift.model import load_model
from binshift.recipe import script
from binshift.recipe.changes import (
    ExperimentSettings,
    labelled_sets,
    read_features,
    write_decisions,
)
from binshift.recipe.refining import COLLAR, label, read_labelled, track
from binshift.recipe.tables import write_tsv
from binshift.scoring.changes import score_changes, speaker_changes
from binshift.scoring.der import score_recording


def main() -> None:
    args = script.parser(__doc__, "data", "exp", jobs=True).parse_args()
    tuned = args.exp / "tuned"
    model, judge = load_model(args.exp / "model_parts"), read_classifier(tuned)
    plain = read_config(ChangeSettings, tuned / "change.conf")
    refine = read_config(RefineSettings, tuned / "refine.conf")
    stream = read_config(StreamSettings, tuned / "stream.conf")
    conversations = labelled_sets(args.data, script.settings("changes", ExperimentSettings))

    records: dict[str, dict[str, Ints]] = {"refined": {}, "stream": {}}
    rows = []
    for data_set in ("test_mixed", *conversations):
        names = script.share(list(read_features(args.data / data_set)), args)
        recordings = read_labelled(args.data / data_set, names)
        for _, (name, mfcc, truth) in zip(
            script.progress(names, data_set), recordings, strict=True
        ):
            refined = refined_tree(mfcc, model, judge).cut(refine.threshold)
            streamed, turns = label(
                track(mfcc, model, judge, stream.threshold), stream.same_speaker
            )
            if data_set == "test_mixed":
                records["refined"][name], records["stream"][name] = refined, streamed
                continue
            binseg = detect_changes(binseg_features(mfcc), maximum_likelihood, plain.ml)
            errors = asdict(score_recording(truth, turns, COLLAR))
            for system, found in (("ml", binseg), ("refined", refined), ("stream", streamed[:, 0])):
                score = score_changes(speaker_changes(truth), change_times(found))
                row = {"set": data_set, "system": system, **asdict(score)}
                rows.append(row | errors if system == "stream" else row)
    for system, decisions in records.items():
        write_decisions(args.exp / "changes" / system, args.job, decisions)
    if rows:
        write_tsv(args.exp / "changes" / f"conversations.{args.job}.tsv", rows)


if __name__ == "__main__":
    script.run(main)

#!/usr/bin/env python
"""Run the refined detector on this job's test records and conversations."""

from dataclasses import asdict

from binshift.api.changes import change_front_end
from binshift.change.binseg import detect_changes
from binshift.change.classifier import read_classifier
from binshift.change.features import binseg_features, change_times
from binshift.change.refine import refined_tree
from binshift.change.settings import ChangeSettings, RefineSettings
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
from binshift.recipe.refining import read_labelled
from binshift.recipe.tables import write_tsv
from binshift.scoring.changes import score_changes


def main() -> None:
    args = script.parser(__doc__, "data", "exp", jobs=True).parse_args()
    tuned = args.exp / "tuned"
    front, classifier = (
        change_front_end(load_model(args.exp / "model_parts")),
        read_classifier(tuned),
    )
    plain = read_config(ChangeSettings, tuned / "change.conf")
    refine = read_config(RefineSettings, tuned / "refine.conf")
    conversations = labelled_sets(args.data, script.settings("changes", ExperimentSettings))

    records: dict[str, Ints] = {}
    rows = []
    for data_set in ("test_mixed", *conversations):
        names = script.share(list(read_features(args.data / data_set)), args)
        for recording in read_labelled(args.data / data_set, script.progress(names, data_set)):
            refined = refined_tree(recording.mfcc, front, classifier).cut(refine.threshold)
            if data_set == "test_mixed":
                records[recording.name] = refined
                continue
            binseg = detect_changes(binseg_features(recording.mfcc), maximum_likelihood, plain.ml)
            for system, found in (("ml", binseg), ("refined", refined)):
                score = score_changes(recording.changes, change_times(found))
                rows.append({"set": data_set, "system": system, **asdict(score)})
    write_decisions(args.exp / "changes" / "refined", args.job, records)
    if rows:
        write_tsv(args.exp / "changes" / f"conversations.{args.job}.tsv", rows)


if __name__ == "__main__":
    script.run(main)

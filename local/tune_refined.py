#!/usr/bin/env python
"""Choose the refined detector's threshold with the best F on dev recordings."""

from binshift.api.changes import change_front_end
from binshift.change.classifier import read_classifier
from binshift.change.features import change_times
from binshift.change.refine import THRESHOLDS, refined_tree
from binshift.change.settings import RefineSettings
from binshift.change.sweep import best_threshold
from binshift.formats.config import write_config
from binshift.model import load_model
from binshift.recipe import script
from binshift.recipe.refining import RefiningSettings, dev_recordings
from binshift.scoring.changes import ChangeScore, score_changes


def main() -> None:
    args = script.parser(__doc__, "data", "exp").parse_args()
    portion, tuned = script.settings("refine", RefiningSettings).tune, args.exp / "tuned"
    front = change_front_end(load_model(args.exp / "model_parts"))
    classifier, scores = read_classifier(tuned), dict.fromkeys(THRESHOLDS, ChangeScore())
    for _, recording in dev_recordings(args.data, portion, for_training=False):
        tree, changes = refined_tree(recording.mfcc, front, classifier), recording.changes
        for threshold in THRESHOLDS:
            scores[threshold] += score_changes(changes, change_times(tree.cut(threshold)))
    write_config(tuned / "refine.conf", RefineSettings(best_threshold(scores)))


if __name__ == "__main__":
    script.run(main)

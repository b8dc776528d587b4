#!/usr/bin/env python
"""Sweep K over the cached trees, and choose it on dev for each statistic (Table 1)."""

from binshift.change.settings import ChangeSettings
from binshift.change.statistics import STATISTICS
from binshift.change.sweep import best_threshold, rates, sweep
from binshift.formats.config import write_config
from binshift.recipe import script
from binshift.recipe.changes import (
    MIXED_SETS,
    ExperimentSettings,
    read_references,
    read_trees,
    write_decisions,
)
from binshift.recipe.tables import write_tsv


def main() -> None:
    args = script.parser(__doc__, "data", "exp").parse_args()
    settings = script.settings("changes", ExperimentSettings)
    rows, tuned = [], {}
    for data_set in MIXED_SETS:
        references = read_references(args.data / data_set)
        for statistic in STATISTICS:
            trees = read_trees(args.exp, data_set, statistic)
            cuts = {name: tree.cut for name, tree in trees.items()}
            curve = sweep(cuts, references, settings.sweep.thresholds(statistic))
            label = {"set": data_set, "statistic": statistic}
            rows += [{**label, "K": k, **rates(score)} for k, score in curve.items()]
            if data_set == "dev_mixed":
                tuned[statistic] = best_threshold(curve)
            else:
                found = {name: cut(tuned[statistic]) for name, cut in cuts.items()}
                write_decisions(args.exp / "changes" / statistic, 1, found)
    write_tsv(args.exp / "results" / "change_curves.tsv", rows)
    thresholds = ChangeSettings(**tuned, block_seconds=settings.block_seconds)
    write_config(args.exp / "tuned" / "change.conf", thresholds)


if __name__ == "__main__":
    script.run(main)

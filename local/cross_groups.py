#!/usr/bin/env python
"""Tune K on one group of recordings and test the on-line algorithm on the others (Table 3)."""

from binshift.change.features import binseg_features, change_times
from binshift.change.online import OnlineDetector, detect_online
from binshift.change.statistics import STATISTICS
from binshift.change.sweep import best_threshold, rates, sweep
from binshift.change.tree import GainTree
from binshift.core.arrays import FRAME_RATE, Floats
from binshift.formats.archive import ScpTable
from binshift.formats.datadir import read_datadir
from binshift.recipe import script
from binshift.recipe.changes import (
    ExperimentSettings,
    labelled_sets,
    read_features,
    read_references,
    read_trees,
)
from binshift.recipe.tables import write_tsv
from binshift.scoring.changes import ChangeScore, score_changes


def main() -> None:
    args = script.parser(__doc__, "data", "exp", jobs=True).parse_args()
    settings = script.settings("changes", ExperimentSettings)
    groups: dict[str, str] = {}
    references: dict[str, Floats] = {}
    trees: dict[str, GainTree] = {}
    tables: dict[str, ScpTable] = {}
    for data_set in labelled_sets(args.data, settings):
        table = read_features(args.data / data_set)
        groups |= read_datadir(args.data / data_set).reco2group
        references |= read_references(args.data / data_set)
        trees |= read_trees(args.exp, data_set, "ml")
        tables |= dict.fromkeys(table, table)
    groups = {name: group for name, group in groups.items() if name in trees}
    names = sorted(set(groups.values()))
    block = round(settings.block_seconds * FRAME_RATE)

    for group in script.share(names if len(names) > 1 else [], args):
        cuts = {name: trees[name].cut for name in groups if groups[name] == group}
        curve = sweep(cuts, references, settings.sweep.thresholds("ml"))
        threshold, score = best_threshold(curve), ChangeScore()
        for name in groups.keys() - cuts.keys():
            detector = OnlineDetector(STATISTICS["ml"], threshold, block)
            found = detect_online(binseg_features(tables[name][name]), detector)
            score += score_changes(references[name], change_times(found[:, 0]))
        row = {"tuned on": group, "K": threshold, "Fmax": curve[threshold].f, **rates(score)}
        write_tsv(args.exp / "changes" / f"group.{names.index(group)}.tsv", [row])


if __name__ == "__main__":
    script.run(main)

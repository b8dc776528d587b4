#!/usr/bin/env python
"""Run BinSeg once at the lowest threshold of the sweep, and keep each recording's gain tree."""

from binshift.change.binseg import build_tree
from binshift.change.features import binseg_features
from binshift.change.statistics import STATISTICS
from binshift.formats.archive import write_ark
from binshift.recipe import script
from binshift.recipe.changes import MIXED_SETS, ExperimentSettings, labelled_sets, read_features


def main() -> None:
    args = script.parser(__doc__, "data", "exp", jobs=True).parse_args()
    settings = script.settings("changes", ExperimentSettings)
    for data_set in (*MIXED_SETS, *labelled_sets(args.data, settings)):
        table = read_features(args.data / data_set)
        trees: dict[str, dict] = {statistic: {} for statistic in STATISTICS}
        for name in script.progress(script.share(list(table), args), f"of {data_set}"):
            features = binseg_features(table[name])
            for statistic, gain in STATISTICS.items():
                lowest = settings.sweep.thresholds(statistic)[0]
                trees[statistic][name] = build_tree(features, gain, lowest).to_matrix()
        for statistic, matrices in trees.items():
            stem = args.exp / "trees" / data_set / f"{statistic}.{args.job}"
            write_ark(f"{stem}.ark", matrices, f"{stem}.scp")


if __name__ == "__main__":
    script.run(main)

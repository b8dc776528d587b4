#!/usr/bin/env python
"""Run on-line BinSeg and classic BIC at each B (Zdansky, 2006, Table 2 and Figure 2)."""

from collections import defaultdict

from binshift.change.features import binseg_features
from binshift.change.online import OnlineDetector, detect_online
from binshift.change.settings import ChangeSettings
from binshift.change.statistics import STATISTICS
from binshift.core.arrays import FRAME_RATE
from binshift.formats.config import read_config
from binshift.recipe import script
from binshift.recipe.changes import ExperimentSettings, read_features, write_decisions


def main() -> None:
    args = script.parser(__doc__, "data", "exp", jobs=True).parse_args()
    settings = script.settings("changes", ExperimentSettings)
    tuned = read_config(ChangeSettings, args.exp / "tuned" / "change.conf")
    table = read_features(args.data / "test_mixed")
    systems: dict[str, dict] = defaultdict(dict)
    for name in script.progress(script.share(list(table), args), "records"):
        features = binseg_features(table[name])
        for seconds in settings.blocks:
            block = round(seconds * FRAME_RATE)
            detectors = {
                "online": OnlineDetector(STATISTICS["ml"], tuned.ml, block),
                "classic": OnlineDetector(STATISTICS["i2"], tuned.i2, block, leftmost=False),
            }
            for kind, detector in detectors.items():
                systems[f"{kind}_{seconds:g}"][name] = detect_online(features, detector)
    for system, found in systems.items():
        write_decisions(args.exp / "changes" / system, args.job, found)


if __name__ == "__main__":
    script.run(main)

#!/usr/bin/env python
"""Score every change detector that has run on the test records, and test their differences."""

from dataclasses import asdict

import numpy as np

from binshift.change.features import change_times
from binshift.change.sweep import rates
from binshift.core.arrays import FRAME_RATE, Floats, Ints
from binshift.formats.rttm import read_rttm
from binshift.recipe import script
from binshift.recipe.changes import ExperimentSettings, read_decisions, read_references
from binshift.recipe.tables import write_tsv
from binshift.scoring.changes import (
    ChangeScore,
    link_changes,
    placement,
    position_errors,
    score_changes,
)
from binshift.scoring.significance import compare, resample_f


def measure(references: dict[str, Floats], decisions: dict[str, Ints]) -> dict[str, float]:
    score, errors, delays = ChangeScore(), [], []
    for name, reference in references.items():
        rows = decisions[name]
        found = change_times(rows[:, 0])
        score += score_changes(reference, found)
        errors += position_errors(reference, found).tolist()
        if rows.shape[1] > 1:
            true, partners = link_changes(reference, found)
            delays += (rows[partners, 1] / FRAME_RATE - reference[true]).tolist()
    delay = float(np.mean(delays)) if delays else np.nan
    return {**asdict(score), **rates(score), **asdict(placement(np.array(errors))), "delay": delay}


def main() -> None:
    args = script.parser(__doc__, "data", "exp").parse_args()
    block = f"{script.settings('changes', ExperimentSettings).block_seconds:g}"
    online, classic = f"online_{block}", f"classic_{block}"
    pairs = [("ml", "i1"), ("ml", "i2"), ("i1", "i2"), (online, "ml"), (online, classic)]
    pairs += [("refined", "ml"), ("stream", online)]

    folder = args.exp / "changes"
    references = read_references(args.data / "test_mixed")
    turns = read_rttm(args.data / "test_mixed" / "rttm")
    nothing = dict.fromkeys(references, np.zeros((0, 2), int))
    rows, resampled = [], {}
    for system in sorted({part.parent.name for part in folder.glob("*/changes.*.ark")}):
        decisions = nothing | read_decisions(folder / system)
        rows.append({"system": system, **measure(references, decisions)})
        if any(system in pair for pair in pairs):
            found = {name: change_times(rows[:, 0]) for name, rows in decisions.items()}
            resampled[system] = resample_f(turns, found)
    write_tsv(args.exp / "results" / "change_systems.tsv", rows)
    differences = [
        {"first": first, "second": second, **compare(resampled[first], resampled[second])._asdict()}
        for first, second in pairs
        if first in resampled
    ]
    write_tsv(folder / "differences.tsv", differences)


if __name__ == "__main__":
    script.run(main)

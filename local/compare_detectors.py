#!/usr/bin/env python
"""Score every change detector that has run on the test records, and test their differences."""

from dataclasses import asdict
from functools import cache

import numpy as np
from scipy.special import stdtrit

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
from binshift.scoring.significance import LEVEL, compare, resample_f


def measure(references: dict[str, Floats], decisions: dict[str, Ints]) -> dict[str, float]:
    score, errors, delays = ChangeScore(), [], []
    for name, reference in references.items():
        rows = decisions[name]
        found = change_times(rows[:, 0])
        score += score_changes(reference, found)
        errors += position_errors(reference, found).tolist()
        if rows.shape[1] > 1:
            true, partners = link_changes(reference, found)
            delays.append(rows[partners, 1] / FRAME_RATE - reference[true])
    measures = {**asdict(score), **rates(score), **asdict(placement(np.array(errors)))}
    return measures | mean_delay([record for record in delays if len(record)])


def mean_delay(records: list[Floats]) -> dict[str, float]:
    """With half the width of Student's interval, taking each record as one trial."""
    delay = float(np.concatenate(records).mean()) if records else np.nan
    margin = np.nan
    if len(records) > 1:
        error = np.std([record.mean() for record in records], ddof=1) / np.sqrt(len(records))
        margin = float(stdtrit(len(records) - 1, 1 - LEVEL / 2) * error)
    return {"delay": delay, "delay_margin": margin}


def claims(settings: ExperimentSettings, f: dict[str, float]) -> list[tuple[str, str, str]]:
    """The systems to compare, and the kind of claim: `beats`, or one about the block length B."""
    block, short, long = (
        f"{b:g}" for b in (settings.block_seconds, *np.take(settings.blocks, [0, -1]))
    )
    online = f"online_{block}"
    pairs = [("ml", "i1"), ("ml", "i2"), ("i1", "i2"), (online, "ml"), (online, f"classic_{block}")]
    peak = max((system for system in f if system.startswith("classic_")), key=f.__getitem__)
    return [
        *(("beats", *pair) for pair in [*pairs, ("refined", "ml")] if pair[0] in f),
        ("leads", f"online_{short}", f"classic_{short}"),
        ("grows", f"online_{long}", f"online_{short}"),
        ("falls", peak, f"classic_{long}"),
    ]


def main() -> None:
    args = script.parser(__doc__, "data", "exp").parse_args()
    folder = args.exp / "changes"
    references = read_references(args.data / "test_mixed")
    turns = read_rttm(args.data / "test_mixed" / "rttm")
    nothing = dict.fromkeys(references, np.zeros((0, 2), int))
    systems = sorted({part.parent.name for part in folder.glob("*/changes.*.ark")})
    decisions = {system: nothing | read_decisions(folder / system) for system in systems}
    measures = {system: measure(references, decisions[system]) for system in systems}
    rows = [{"system": system, **measures[system]} for system in systems]
    write_tsv(args.exp / "results" / "change_systems.tsv", rows)

    @cache
    def resampled(system: str) -> Floats:
        found = {name: change_times(rows[:, 0]) for name, rows in decisions[system].items()}
        return resample_f(turns, found)

    settings = script.settings("changes", ExperimentSettings)
    differences = [
        {"claim": claim, "first": a, "second": b, **compare(resampled(a), resampled(b))._asdict()}
        for claim, a, b in claims(settings, {system: measures[system]["F"] for system in systems})
    ]
    write_tsv(folder / "differences.tsv", differences)


if __name__ == "__main__":
    script.run(main)

"""Diarization systems side by side, with significance tests; and how steady one system is."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from binshift.core.arrays import Floats
from binshift.core.seeding import generator
from binshift.recipe.report.runs import Run
from binshift.recipe.report.section import Block, Heading, Table
from binshift.recipe.variants import COUNT_GIVEN

LEVEL = 0.05
_RESAMPLES = 4000
_FEWEST = 6  # recordings; with n of them, p is at least 2 / 2ⁿ
_TEST = (
    "Δ is the difference in DER, with a 95% interval from a bootstrap over recordings; p is from a "
    "paired permutation test over recordings, and decides the verdict at 5%."
)
_DECIMALS = {"p": 4}

Row = dict[str, object]


def other_systems(runs: list[Run]) -> list[Block]:
    """On each set, every system against the first one that ran on it."""
    rows, bases = [], dict[str, Run]()
    for run in runs:
        if run.system != COUNT_GIVEN and (base := bases.setdefault(run.set_name, run)) is not run:
            absent = len(base.outputs.keys() - run.outputs.keys())
            names = {"set": run.set_name, "system": run.system, "against": base.system}
            tested = _versus(run, base, list(run.references))
            rows.append({**names, **tested, "recordings without turns": absent})
    caption = f"The systems under `diarization/`. {_TEST}"
    return _table("Other systems", "diarization_systems", caption, rows)


def methods(runs: list[Run]) -> list[Block]:
    rows: list[Row] = []
    for run in runs:
        others = run.variants("method_")
        for condition, names in run.conditions().items() if others else ():
            place = {"set": run.set_name, "condition": condition}
            rows.append({**place, "method": "default", **_figures(run, names)})
            rows += [{**place, "method": m, **_versus(o, run, names)} for m, o in others.items()]
    caption = f"Each method on the same subsegments and embeddings, against the default. {_TEST}"
    return _table("Clustering methods", "diarization_methods", caption, rows)


def steadiness(runs: list[Run]) -> list[Block]:
    caption = (
        "Each recording delayed by 0, 8, 17 and 25 ms: the mean DER and its range, the mean number "
        "of right counts, and the share of recordings whose count is the same all four times. "
        "Last, the most points of DER that giving the true count costs any one recording."
    )
    rows = [row for run in runs for row in _steadiness_rows(run)]
    return _table("Steadiness", "diarization_steadiness", caption, rows)


def paired_test(differences: Floats, scored: Floats) -> tuple[float, float, float]:
    """From each recording's extra seconds of error and seconds scored: an interval, and p."""
    rng, count = generator("paired test"), len(differences)
    resampled, as_extreme = [], 0
    for _ in range(_RESAMPLES):
        drawn = rng.integers(count, size=count)
        resampled.append(100 * differences[drawn].sum() / max(float(scored[drawn].sum()), 1e-9))
        flipped = differences @ (2 * rng.integers(2, size=count) - 1)
        as_extreme += bool(abs(flipped) >= abs(differences.sum()) - 1e-9)
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2])
    return float(low), float(high), (as_extreme + 1) / (_RESAMPLES + 1)


def _steadiness_rows(run: Run) -> Iterator[Row]:
    delayed, given = [run, *run.variants("delay_").values()], run.variants(COUNT_GIVEN).get("")
    for condition, names in run.conditions().items() if given and len(delayed) > 1 else ():
        totals = [other.total(names) for other in delayed]
        ders = [total.errors.der for total in totals]
        same = [len({o.scores[name].system_speakers for o in delayed}) == 1 for name in names]
        costs = [(given or run).scores[n].errors.der - run.scores[n].errors.der for n in names]
        yield {
            "set": run.set_name,
            "condition": condition,
            "mean DER": np.mean(ders),
            "lowest": min(ders),
            "highest": max(ders),
            "right count": np.mean([total.right_count for total in totals]),
            "recordings": len(names),
            "same count (%)": 100 * np.mean(same),
            "worst cost of the true count": max(0.0, *costs),
        }


def _figures(run: Run, names: list[str]) -> Row:
    total = run.total(names)
    return {
        "DER": total.errors.der,
        "JER": total.jer,
        "right count": f"{total.right_count}/{len(names)}",
    }


def _versus(run: Run, base: Run, names: list[str]) -> Row:
    change = run.total(names).errors.der - base.total(names).errors.der
    low = high = p = np.nan
    verdict = "too few recordings"
    if len(names) >= _FEWEST:
        ours, theirs = ([side.scores[name].errors for name in names] for side in (run, base))
        wrong = [[e.missed + e.false_alarm + e.confusion for e in side] for side in (ours, theirs)]
        extra = np.subtract(wrong[0], wrong[1])
        low, high, p = paired_test(extra, np.array([e.scored for e in ours]))
        verdict = "within chance" if p >= LEVEL else "worse" if change > 0 else "better"
    tested = {"Δ": change, "low": low, "high": high, "p": p, "verdict": verdict}
    return _figures(run, names) | tested


def _table(heading: str, name: str, caption: str, rows: list[Row]) -> list[Block]:
    return [Heading(heading), Table(name, caption, pd.DataFrame(rows), _DECIMALS)] if rows else []

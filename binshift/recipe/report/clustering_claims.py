"""The claims of Salmun, Opher and Lapidot (2016), each tested by an interval over the draws."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from binshift.recipe.report.change_claims import verdict
from binshift.recipe.report.section import Table

BASELINE, PROPOSED = "cosine_fixed_random", "plda"
# Slides 15 to 18: the question, their choice, and what it replaced.
COMPARISONS = (
    ("adaptive against fixed bandwidth", "cosine_adaptive_random", BASELINE),
    ("full against random starts", "cosine_adaptive_full", "cosine_adaptive_random"),
    ("PLDA against cosine", PROPOSED, "cosine_adaptive_full"),
    ("PLDA from short against long segments", PROPOSED, "plda_long"),
)
K_TOLERANCE = 2.0  # points that one k for all sizes may lose, and still need "almost" no tuning
FEWEST_DRAWS = 3

# The claim, what is measured, its value in each draw, and the range in which the claim holds.
Claim = tuple[str, str, pd.Series, tuple[float, float]]


def claims_table(runs: pd.DataFrame) -> Table:
    """`runs` has a row for each draw of an even pool."""
    rows = []
    for condition, own in runs.groupby("condition"):
        for claim, measure, values, bounds in _claims(own):
            low, high = _interval(values)
            interval = f"{low:+.1f} to {high:+.1f}" if np.isfinite(low) else "too few draws"
            figures = f"{measure}: {values.mean():+.1f} ({interval})"
            rows.append((claim, condition, figures, verdict(low, high, *bounds)))
    caption = (
        "Means over the draws, on which both systems ran, with Student's 95% interval. Draws share"
        " speakers, so it speaks for this corpus alone. Sizes that can be drawn only once are left"
        " out."
    )
    table = pd.DataFrame(rows, columns=["claim", "condition", "our figures", "verdict"])
    return Table("clustering_claims", caption, table)


def _interval(values: pd.Series) -> tuple[float, float]:
    if len(values) < FEWEST_DRAWS:
        return -np.inf, np.inf
    reach = stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return values.mean() - reach, values.mean() + reach


def _claims(runs: pd.DataFrame) -> Iterator[Claim]:
    test, gain = runs.query("split == 'test' and chosen"), (0, np.inf)
    by_system = test.pivot(index=["speakers", "draw"], columns="system", values="k")
    for question, new, old in COMPARISONS:
        if {new, old} <= set(by_system):
            yield (
                f"Better: {question}",
                "gain in K",
                (by_system[new] - by_system[old]).dropna(),
                gain,
            )
    if not {PROPOSED, BASELINE} <= set(by_system):
        return

    def by_size(system: str, measure: str) -> pd.DataFrame:
        table = test[test.system == system].pivot(index="draw", columns="speakers", values=measure)
        return table.dropna(axis="columns")

    gains = by_size(PROPOSED, "k") - by_size(BASELINE, "k")
    fewest, most = gains.columns[[0, -1]]
    yield "Better with many speakers", f"gain in K at {most}", gains[most], gain
    if fewest < most:
        measure = f"smaller fall in K from {fewest} to {most}"
        yield "More robust to their number", measure, gains[most] - gains[fewest], gain

    tuning = runs.query("split == 'tuning' and system == @PROPOSED")
    grid = tuning.pivot(index=["value", "draw"], columns="speakers", values="k")
    grid = grid.dropna(axis="columns")
    means = grid.groupby("value").mean()
    losses = means.max() - means
    k = losses.index[int(losses.max(axis=1).argmin())]
    size = losses.loc[k].idxmax()
    lost = grid[size][means[size].idxmax()] - grid[size][k]
    measure = f"K that k = {k:g} loses on dev at its worst size, {size}"
    yield "Almost no bandwidth to adjust", measure, lost, (-np.inf, K_TOLERANCE)

    counts = (by_size(system, "clusters") for system in (PROPOSED, BASELINE))
    ours, theirs = (
        100 * (table / table.columns.to_numpy() - 1).abs().mean(axis=1) for table in counts
    )
    measure = "percent of count error under half the baseline's"
    yield "A far better count", measure, theirs / 2 - ours, gain

"""The default clusterer, and the experiments of Salmun, Opher and Lapidot (2016) beside theirs."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.ticker import LogFormatter

from binshift.recipe.report.clustering_claims import BASELINE, PROPOSED, claims_table
from binshift.recipe.report.section import Block, Figure, Heading, Headline, Section, Table
from binshift.views.style import COLOURS, GREY, INK, new_figure

BANDS = {"wide": "as recorded", "narrow": "telephone"}
DEFAULT, OURS = "default", "binshift"
PAPER = "Salmun, Opher and Lapidot (2016)"
NAMES = {
    BASELINE: "cosine, fixed h, random",
    "cosine_adaptive_random": "cosine, kNN, random",
    "cosine_adaptive_full": "cosine, kNN, full",
    "plda_long": "PLDA from long segments, kNN, full",
    PROPOSED: "PLDA, kNN, full",
    "agglomerative": "PLDA AHC",
    DEFAULT: "binshift cluster",
}
# Slides 21 and 22, on NIST 2008 telephone calls.
PUBLISHED_SIZES = (3, 7, 15, 22, 30, 60, 188)
PUBLISHED = {
    BASELINE: {
        "h": (0.35, 0.40, 0.45, 0.50, 0.50, 0.55, 0.55),
        "ACP": (92.2, 89.5, 77.6, 85.0, 81.7, 84.6, 68.4),
        "ASP": (80.1, 71.6, 63.3, 57.6, 53.2, 44.3, 42.8),
        "K": (85.7, 79.9, 70.0, 69.9, 65.9, 61.2, 54.1),
        "ANDS": (6.1, 21.1, 60.6, 136.6, 195.0, 614.1, 1742.1),
    },
    PROPOSED: {
        "k": (19, 17, 15, 15, 17, 17, 17),
        "ACP": (90.0, 84.8, 86.6, 86.6, 80.8, 73.8, 61.4),
        "ASP": (71.3, 67.5, 63.6, 65.3, 64.3, 61.1, 53.1),
        "K": (79.8, 75.5, 74.1, 75.1, 72.1, 67.2, 57.1),
        "ANDS": (5.0, 11.2, 26.9, 36.4, 46.6, 90.0, 283.0),
    },
}
MEASURES = ["ACP", "ASP", "K", "K sd", "ANDS", "ANDS sd"]


def section(data: Path, exp: Path) -> Section | None:
    paths = sorted(exp.glob("clustering*/runs/*.tsv"))
    if not paths:
        return None
    runs = pd.concat(pd.read_csv(path, sep="\t", converters={"embedder": str}) for path in paths)
    runs = runs.assign(condition=runs.band.map(BANDS))
    test = _average_draws(runs).query("split == 'test'")
    chosen = test.query("chosen")
    blocks = list(_default(chosen))
    ours = chosen.query("embedder == @OURS and pool == 'even'")
    if (ours.system == PROPOSED).any():
        blocks += _comparisons(test.query("embedder == @OURS and pool == 'even'"))
        blocks += _population(ours)
        claims = claims_table(runs.query("embedder == @OURS and pool == 'even'"))
        blocks += [Heading(f"The claims of {PAPER}"), claims]
    largest = ours.query("system == @DEFAULT").sort_values("speakers").groupby("condition").tail(1)
    headlines = [
        Headline("Clustering K", f"{row.K:.1f}%", f"{row.speakers} speakers, {row.condition}")
        for row in largest.itertuples()
    ]
    return Section("Clustering short segments", blocks, headlines)


def _average_draws(runs: pd.DataFrame) -> pd.DataFrame:
    keys = ["embedder", "pool", "condition", "system", "split", "speakers", "value", "chosen"]
    groups = runs.groupby(keys, dropna=False)
    measures = {"ACP": "acp", "ASP": "asp", "K": "k", "ANDS": "clusters"}
    spreads = {f"{name} sd": (measures[name], "std") for name in ("K", "ANDS")}
    return groups.agg(**{n: (c, "mean") for n, c in measures.items()}, **spreads).reset_index()


def _default(chosen: pd.DataFrame) -> Iterator[Block]:
    yield (
        "Pools of short segments from test speakers. ACP falls when a cluster mixes speakers, ASP"
        " when a speaker is split, K is their geometric mean, and ANDS the number of clusters."
        " Each is a mean over seeded draws of the speakers, and sd their standard deviation; a"
        " pool of all the test speakers can be drawn only once."
    )
    rows = chosen.query("system == @DEFAULT")[
        ["embedder", "pool", "condition", "speakers", *MEASURES]
    ]
    caption = (
        "`binshift cluster`: one setting a band, for every size. In a Zipf pool the speaker of rank"
        " r keeps 3/r of their segments, and in a skewed one (3/r)^1.5, so most have one or two."
    )
    yield Table("clustering_default", caption, rows)
    if not (rows := chosen.query("system != @DEFAULT and embedder != @OURS")).empty:
        rows = rows.assign(system=rows.system.map(NAMES))
        rows = rows[["embedder", "condition", "system", "speakers", "value", *MEASURES]]
        caption = f"The systems of {PAPER} on other embedders' vectors."
        yield Table("clustering_embedders", caption, rows, {"value": 2})


def _compared(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows at the size where every configuration ran."""
    return rows[rows.speakers.isin(rows.speakers[rows.system == "cosine_adaptive_full"])]


def _comparisons(test: pd.DataFrame) -> Iterator[Block]:
    if (rows := _compared(test)).empty:
        return
    yield Heading(f"The four comparisons of {PAPER}, at {rows.speakers.iloc[0]} speakers")
    for band, condition in BANDS.items():
        figure, axes = new_figure(2, 3, 4.8, width_ratios=(2, 3, 2), sharey="row")
        for colour, (system, name) in enumerate(list(NAMES.items())[:-1]):
            curve = rows[(rows.condition == condition) & (rows.system == system)]
            column = {BASELINE: 0, "agglomerative": 2}.get(system, 1)
            for plot, measure in (axes[column], "K"), (axes[column + 3], "ANDS"):
                marks = curve.chosen.tolist()
                label = name if measure == "K" else None
                plot.plot(
                    curve.value,
                    curve[measure],
                    "o-",
                    c=COLOURS[colour],
                    markevery=marks,
                    label=label,
                )
        for plot, parameter in zip(axes[3:], ("h", "k", "threshold"), strict=True):
            plot.axhline(rows.speakers.iloc[0], color=GREY, linestyle=":")
            plot.set(xlabel=parameter, yscale="log")
            plot.yaxis.set_major_formatter("{x:g}")
            plot.yaxis.set_minor_formatter(LogFormatter())
        axes[0].set_ylabel("K (%)")
        axes[3].set_ylabel("ANDS")
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
        caption = f"Test speakers, {condition}. A dot marks the value chosen on dev."
        yield Figure(f"clustering_curves_{band}", caption, figure)
    summary = rows.query("chosen and system != @DEFAULT").sort_values(
        ["condition", "system"], key=_in_order
    )
    summary = summary.assign(system=summary.system.map(NAMES))
    columns = ["condition", "system", "value", *MEASURES]
    caption = "Summary of the configurations, each at the value chosen on dev."
    yield Table("clustering_summary", caption, summary[columns], {"value": 2})


def _in_order(column: pd.Series) -> pd.Series:
    return column.map(list(NAMES).index) if column.name == "system" else column


def _population(ours: pd.DataFrame) -> Iterator[Block]:
    yield Heading("The number of speakers")
    yield (
        "Here h, k or the threshold is tuned for each size on dev speakers. Pools larger than dev"
        " are filled up with training speakers, under a backend trained without them. The paper"
        " used NIST calls; our speech is read, mostly at one microphone a speaker, which is"
        " easier, but each telephone segment has a noise of its own, which is harder. Compare the"
        " trends, not the levels. The paper's systems get plain i-vectors; `binshift cluster` gets"
        " the model's whole embedding."
    )
    for name, title, system, parameter in (
        ("table1", f"{PAPER}, Table 1: cosine mean shift, its baseline.", BASELINE, "h"),
        ("table2", f"{PAPER}, Table 2: PLDA mean shift, its proposal.", PROPOSED, "k"),
        (
            "agglomerative",
            "Average linkage on PLDA scores, as in Kaldi.",
            "agglomerative",
            "threshold",
        ),
    ):
        rows = ours[ours.system == system].rename(columns={"value": parameter})
        rows = rows[["condition", "speakers", parameter, *MEASURES]]
        if system in PUBLISHED:
            paper = pd.DataFrame(PUBLISHED[system], PUBLISHED_SIZES).add_prefix("paper's ")
            rows = rows.join(paper, on="speakers")
        decimals = {"h": 2, "paper's h": 2, "k": 0, "paper's k": 0}
        yield Table(f"clustering_{name}", title, rows, decimals)

    figure, axes = new_figure(1, 2, sharey=True)
    for plot, condition in zip(axes, BANDS.values(), strict=True):
        for system in BASELINE, PROPOSED, "agglomerative", DEFAULT:
            rows = ours[(ours.condition == condition) & (ours.system == system)]
            colour = COLOURS[list(NAMES).index(system)] if system != DEFAULT else INK
            plot.errorbar(
                rows.speakers, rows.K, rows["K sd"], marker="o", c=colour, label=NAMES[system]
            )
        plot.set(title=condition, xlabel="speakers", xscale="log")
        plot.set_xticks(sizes := ours.speakers.unique(), map(str, sizes))
        plot.minorticks_off()
    axes[0].set_ylabel("K (%)")
    axes[0].legend(frameon=False)
    yield Figure("clustering_sizes", "K against the number of speakers, with its sd.", figure)

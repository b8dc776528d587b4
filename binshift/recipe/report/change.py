"""The experiments of Zdansky (2006), beside that paper's own numbers."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from binshift.change.settings import ChangeSettings
from binshift.change.sweep import rates
from binshift.formats.config import read_config
from binshift.formats.rttm import read_rttm
from binshift.recipe.changes import read_trees
from binshift.recipe.report.change_claims import claims, system_name
from binshift.recipe.report.change_figures import draw_blocks, draw_curves, draw_tree
from binshift.recipe.report.section import Block, Figure, Heading, Headline, Section, Table
from binshift.scoring.changes import ChangeScore
from binshift.scoring.der import Errors

_MEASURES = {
    "F": "F",
    "two_thirds_ms": "Δ2/3 (ms)",
    "ninety_five_ms": "Δ0.95 (ms)",
    "within_10_ms": "δ10",
    "delay": "delay (s)",
}
_PAPER_TABLE_1 = {  # K, Fmax, F, R, P
    "ml": (72.5, 96.51, 96.27, 95.73, 96.82),
    "i1": (570.0, 96.32, 96.05, 95.73, 96.73),
    "i2": (2.05, 94.39, 94.19, 92.92, 95.49),
}
_PAPER_TABLE_2 = {"on-line": (96.85, 30, 180, 45.96, 6), "off-line": (96.27, 40, 250, 42.63, None)}
_PAPER_TABLE_3 = {"K": 90.95, "Fmax": 74.16, "F": 71.65, "R": 74.44, "P": 70.33}


def section(data: Path, exp: Path) -> Section | None:
    if not (exp / "changes" / "differences.tsv").exists():
        return None
    tuned = read_config(ChangeSettings, exp / "tuned" / "change.conf")
    systems = _read(exp / "results" / "change_systems.tsv").set_index("system")
    online = f"online_{tuned.block_seconds:g}"
    blocks = [
        *_offline(data, exp, tuned, systems),
        *_online(systems, online, tuned),
        *_groups(exp, systems.F[online]),
        *_beyond(exp, systems),
        *_stream(exp),
        *claims(
            _read(exp / "changes" / "differences.tsv"),
            *systems[["delay", "delay_margin"]].loc[online],
        ),
    ]
    best = "refined" if "refined" in systems.index else "ml"
    detail = f"{system_name(best)} on spliced test records"
    return Section(
        "Change detection",
        blocks,
        [Headline("Change detection F", f"{systems.F[best]:.1f}%", detail)],
    )


def _offline(data: Path, exp: Path, tuned: ChangeSettings, systems: pd.DataFrame) -> list[Block]:
    records = read_rttm(data / "test_mixed" / "rttm")
    speakers = {turn.speaker for turns in records.values() for turn in turns}
    hours = sum(turns[-1].end for turns in records.values()) / 3600
    curves = _read(exp / "results" / "change_curves.tsv")
    best = curves[curves["set"] == "dev_mixed"].groupby("statistic").F.max()
    rows = []
    for name, paper in _PAPER_TABLE_1.items():
        ours = (tuned.threshold(name), best[name], *systems[["F", "R", "P"]].loc[name])
        rows += [(name.upper(), "here", *ours), (name.upper(), "paper", *paper)]
    table = pd.DataFrame(rows, columns=["statistic", "source", "K", "Fmax on dev", "F", "R", "P"])
    first = min(records)
    tree = read_trees(exp, "test_mixed", "ml")[first]
    return [
        "This repeats the experiments of Zdansky (2006), called the paper below.",
        f"The test set is {len(records)} records, {hours:.1f} hours with "
        f"{systems.reference['ml']:,} changes, spliced from {len(speakers)} speakers; thresholds "
        "are tuned on as many records of other speakers. Splicing uses each utterance several "
        "times, so the changes are not independent trials. A found change counts if it and a true "
        "one are each other's nearest and under a second apart. The paper spliced broadcast news: "
        "compare the order of its rows with ours, not their level.",
        Heading("Off-line BinSeg"),
        Figure(
            "change_tree",
            f"The gain tree over the start of {first}. Each bar spans an interval, at the lowest "
            "gain on its path from the root, and its stem marks the best split. Raising K drops "
            "the stems that end below it. Each colour band is a true turn.",
            draw_tree(tree, tuned.ml, records[first], seconds=120),
        ),
        Table(
            "change_table1",
            "The paper's Table 1: the three statistics (%). Its I1 row's F doesn't follow from "
            "that row's R and P.",
            table,
            decimals=2,
        ),
        Figure(
            "change_curves",
            "Every threshold of the sweep, cut from the cached trees. Dots mark the tuned K.",
            draw_curves(curves, tuned),
        ),
    ]


def _online(systems: pd.DataFrame, online: str, tuned: ChangeSettings) -> list[Block]:
    rows = []
    for label, system in (("on-line", online), ("off-line", "ml")):
        ours = systems[list(_MEASURES)].loc[system]
        rows += [(label, "here", *ours), (label, "paper", *_PAPER_TABLE_2[label])]
    return [
        Heading("On-line BinSeg"),
        Table(
            "change_table2",
            f"The paper's Table 2: ML at K = {tuned.ml:g}, B = {tuned.block_seconds:g} s. Two "
            "thirds and 95% of the linked changes lie within Δ of the truth, and δ10 percent "
            "within 10 ms. The delay runs from a true change to the decision.",
            pd.DataFrame(rows, columns=["algorithm", "source", *_MEASURES.values()]),
        ),
        Figure(
            "change_figure2",
            "The paper's Figure 2, and the price of a large B in delay.",
            draw_blocks(_by_block(systems, "online"), _by_block(systems, "classic")),
        ),
    ]


def _groups(exp: Path, spliced_f: float) -> list[Block]:
    if not (parts := sorted((exp / "changes").glob("group.*.tsv"))):
        return []
    table = pd.concat(map(_read, parts))
    mean = table[list(_PAPER_TABLE_3)].mean()
    means = [{"tuned on": "mean", **mean}, {"tuned on": "paper's mean", **_PAPER_TABLE_3}]
    return [
        Heading("Tuned on one kind of recording, tested on the others"),
        Table(
            "change_table3",
            "The paper's Table 3 protocol on conversations (%): K and Fmax from one group's "
            "trees; F, R and P of the on-line algorithm on all other groups.",
            pd.concat([table, pd.DataFrame(means)]),
        ),
        f"The best K runs from {table.K.min():.0f} to {table.K.max():.0f} (the paper: 77 to 108). "
        f"The mean F on other groups is {mean['F']:.1f}, against {spliced_f:.1f} on spliced "
        "records; the paper too falls, from 96.9 to 71.7, on real broadcasts.",
    ]


def _beyond(exp: Path, systems: pd.DataFrame) -> list[Block]:
    if "refined" not in systems.index:
        return []
    table = systems.loc[["ml", "refined"]]
    errors = table.reference + table.found - 2 * table.linked
    table = table[["R", "P", *_MEASURES]].rename(columns=_MEASURES).assign(errors=errors)
    blocks: list[Block] = [
        Heading("With the speaker models"),
        f"The refined detector makes {errors['refined']:,} errors (misses and false alarms) where "
        f"plain BinSeg makes {errors['ml']:,}.",
        Table(
            "change_refined",
            "The detector of `binshift segment` beside the paper's (%).",
            table.drop(columns=_MEASURES["delay"]).rename(index=system_name).reset_index(),
        ),
    ]
    if rows := [
        {"set": name, "system": system_name(system), **rates(_total(ChangeScore, group))}
        for (name, system), group in _grouped(exp, "conversations", ["set", "system"])
    ]:
        caption = "The same on conversations (%), with their short replies, pauses and overlap."
        blocks.append(Table("change_conversations", caption, pd.DataFrame(rows)))
    return blocks


def _stream(exp: Path) -> list[Block]:
    rows = [
        {
            "set": name,
            "recordings": len(group),
            "F": _total(ChangeScore, group).f,
            "change delay (s)": group.change_delay.sum() / max(group.linked.sum(), 1),
            "DER": _total(Errors, group).der,
            "provisional DER": 100 * group.early_error.sum() / max(group.scored.sum(), 1),
            "label delay (s)": group.label_delay.median(),
        }
        for (name,), group in _grouped(exp, "stream", ["set"])
    ]
    caption = (
        "`binshift stream` on the first recordings of each set (%): its changes and their mean "
        "delay, then its final and its provisional speaker labels, with a 0.25 s collar, and the "
        "median delay of the latter."
    )
    table = Table("change_stream", caption, pd.DataFrame(rows))
    return [Heading("The stream"), table] if rows else []


def _grouped(exp: Path, stem: str, by: list[str]) -> list[tuple[Any, pd.DataFrame]]:
    """The jobs' rows, one for each recording."""
    parts = [
        pd.read_csv(part, sep="\t")
        for part in (exp / "changes").glob(f"{stem}.*.tsv")
        if part.read_text().strip()
    ]
    return list(pd.concat(parts).groupby(by)) if parts else []


def _total[Sums: (ChangeScore, Errors)](kind: type[Sums], rows: pd.DataFrame) -> Sums:
    return kind(*(rows[field.name].sum() for field in fields(kind)))


def _by_block(systems: pd.DataFrame, kind: str) -> pd.DataFrame:
    rows = systems[systems.index.str.startswith(f"{kind}_")]
    return rows.rename(index=lambda name: float(name.partition("_")[2])).sort_index()


def _read(path: Path) -> pd.DataFrame:
    """A group may be called NA or 007."""
    return pd.read_csv(
        path,
        sep="\t",
        dtype={"tuned on": str, "group": str},
        keep_default_na=False,
        na_values="nan",
    )

"""The BinSeg paper's experiments, beside the paper's own numbers and claims."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd

from binshift.change.settings import ChangeSettings
from binshift.change.sweep import rates
from binshift.formats.config import read_config
from binshift.formats.rttm import read_rttm
from binshift.recipe.changes import read_trees
from binshift.recipe.report.change_figures import draw_blocks, draw_curves, draw_tree
from binshift.recipe.report.section import Block, Figure, Heading, Headline, Section, Table
from binshift.scoring.changes import ChangeScore
from binshift.scoring.der import Errors
from binshift.scoring.significance import LEVEL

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
        *_beyond(exp, systems, online),
        *_significance(exp, systems, online),
    ]
    best = "refined" if "refined" in systems.index else "ml"
    detail = f"{_name(best)} on spliced test records"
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


def _beyond(exp: Path, systems: pd.DataFrame, online: str) -> list[Block]:
    if "refined" not in systems.index:
        return []
    table = systems.loc[["ml", "refined", online, "stream"]]
    errors = table.reference + table.found - 2 * table.linked
    table = table[["R", "P", *_MEASURES]].rename(columns=_MEASURES).assign(errors=errors)
    return [
        Heading("With the speaker models"),
        f"The refined detector makes {errors['refined']:,} errors (misses and false alarms) where "
        f"plain BinSeg makes {errors['ml']:,}. The stream decides {systems.delay['stream']:.1f} s "
        f"after a change on average, the paper's algorithm after {systems.delay[online]:.1f} s.",
        Table(
            "change_refined",
            "The detectors of `binshift segment` and `binshift stream` beside the paper's (%).",
            table.rename(index=_name).reset_index(),
        ),
        *_conversations(exp),
    ]


def _conversations(exp: Path) -> list[Block]:
    if not (parts := list((exp / "changes").glob("conversations.*.tsv"))):
        return []
    counts = pd.concat(pd.read_csv(part, sep="\t") for part in parts)
    rows = []
    for (data_set, system), group in counts.groupby(["set", "system"]):
        score = ChangeScore(*(group[field.name].sum() for field in fields(ChangeScore)))
        errors = Errors(*(group[field.name].sum() for field in fields(Errors)))
        der = errors.der if system == "stream" else np.nan
        rows.append({"set": data_set, "system": _name(str(system)), **rates(score), "DER": der})
    caption = (
        "The same detectors and thresholds on conversations (%), with their short replies, pauses "
        "and overlap. DER is that of the stream's labelled turns, with a 0.25 s collar."
    )
    return [Table("change_conversations", caption, pd.DataFrame(rows))]


def _significance(exp: Path, systems: pd.DataFrame, online: str) -> list[Block]:
    tests = _read(exp / "changes" / "differences.tsv")
    claims = [
        (f"{_name(first)} beats {_name(second)}", points, low, high, p, _verdict(points, p))
        for first, second, points, low, high, p in tests.itertuples(index=False)
    ]
    ours, classic = _by_block(systems, "online").F, _by_block(systems, "classic").F
    short, long = ours.index[0], ours.index[-1]
    lead, growth = ours[short] - classic[short], ours[long] - ours[short]
    fall = classic.max() - classic[long]
    return [
        Heading("Do the paper's claims hold?"),
        Table(
            "change_claims",
            "A paired bootstrap over speakers at the paper's level of 0.1%: the difference in F "
            "and its 99.9% interval. The first five claims are the paper's.",
            pd.DataFrame(claims, columns=["claim", "difference", "low", "high", "p", "verdict"]),
            decimals={"difference": 2, "low": 2, "high": 2, "p": 4},
        ),
        f"At short B the paper is about 2 points above the classic detector: {_holds(lead >= 1)}, "
        f"with {lead:+.1f} at {short:g} s. Its F grows slightly with B: {_holds(growth > 0)}, with "
        f"{growth:+.1f} from there to {long:g} s. The classic detector's falls fast: "
        f"{_holds(fall > 5)}, with {-fall:+.1f} from its best. The mean delay is 6 s: "
        f"{_holds(systems.delay[online] < 6.5)}, with {systems.delay[online]:.1f} s.",
    ]


def _verdict(points: float, p: float) -> str:
    if p < LEVEL:
        return "holds" if points > 0 else "the reverse holds"
    return "not shown: within chance"


def _holds(condition: bool | np.bool_) -> str:
    return "**this holds**" if condition else "**this does not hold here**"


def _by_block(systems: pd.DataFrame, kind: str) -> pd.DataFrame:
    rows = systems[systems.index.str.startswith(f"{kind}_")]
    return rows.rename(index=lambda name: float(name.partition("_")[2])).sort_index()


def _name(system: str) -> str:
    names = {
        "online": "on-line",
        "classic": "classic BIC",
        "refined": "refined",
        "stream": "stream",
    }
    return names.get(system.partition("_")[0], f"off-line {system.upper()}")


def _read(path: Path) -> pd.DataFrame:
    """A group may be called NA or 007."""
    return pd.read_csv(
        path,
        sep="\t",
        dtype={"tuned on": str, "group": str},
        keep_default_na=False,
        na_values="nan",
    )

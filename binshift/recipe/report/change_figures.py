"""The pictures of the change detection report."""

from collections.abc import Sequence
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from binshift.change.settings import ChangeSettings
from binshift.change.tree import GainTree
from binshift.core.arrays import FRAME_RATE
from binshift.turns import Turn
from binshift.views.style import COLOURS, GREY, INK, new_figure


def draw_tree(tree: GainTree, threshold: float, turns: Sequence[Turn], seconds: float) -> Figure:
    figure, (axes,) = new_figure(height=3.6)
    seconds = min(seconds, turns[-1].end)
    nodes = tree.nodes[tree.nodes["position"] < seconds * FRAME_RATE]
    for turn, colour in zip(turns, cycle(COLOURS[:5])):
        axes.axvspan(turn.start, turn.end, color=colour, alpha=0.22, linewidth=0)
    kept = nodes["path_gain"] > threshold
    for part, colour, width in ((nodes[~kept], GREY, 0.5), (nodes[kept], INK, 1.1)):
        time, start, end = (part[field] / FRAME_RATE for field in ("position", "start", "end"))
        axes.hlines(part["path_gain"], start, end, colour, linewidth=width / 2)
        axes.vlines(time, tree.threshold, part["path_gain"], colour, linewidth=width)
        axes.plot(time, part["path_gain"], "o", color=colour, markersize=3 * width)
    axes.axhline(threshold, color=COLOURS[5], linestyle="--", label=f"K = {threshold:g}")
    axes.set(xlim=(0, seconds), xlabel="seconds", ylabel="ML gain")
    axes.set_ylim(bottom=tree.threshold)
    axes.grid(False)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def draw_curves(curves: pd.DataFrame, tuned: ChangeSettings) -> Figure:
    figure, (*by_statistic, trade_off) = new_figure(1, 4, height=2.7)
    groups = curves.groupby("statistic", sort=False)
    for axes, colour, (name, rows) in zip(by_statistic, COLOURS, groups, strict=False):
        dev, test = rows[rows["set"] == "dev_mixed"], rows[rows["set"] == "test_mixed"]
        chosen = test[tuned.threshold(str(name)) == test.K]
        axes.plot(dev.K, dev.F, "--", color=GREY, linewidth=1, label="dev")
        axes.plot(test.K, test.F, color=colour, label="test")
        axes.plot(chosen.K, chosen.F, "o", color=colour)
        axes.set(xlabel=f"K for {str(name).upper()}", ylim=(40, 100))
        trade_off.plot(test.R, test.P, color=colour, label=str(name).upper())
        trade_off.plot(chosen.R, chosen.P, "o", color=colour)
    by_statistic[0].set_ylabel("F (%)")
    trade_off.set(xlabel="recall (%)", ylabel="precision (%)", xlim=(50, 100), ylim=(50, 100))
    for axes in (by_statistic[0], trade_off):
        axes.legend(frameon=False, fontsize=9)
    return figure


def draw_blocks(online: pd.DataFrame, classic: pd.DataFrame) -> Figure:
    """Both tables have a row for each window size."""
    figure, both = new_figure(1, 2, height=2.9)
    for axes, column, label in zip(both, ("F", "delay"), ("F (%)", "mean delay (s)"), strict=True):
        axes.plot(online[column], "*-", markersize=9, label="on-line BinSeg, ML")
        axes.plot(classic[column], "o-", markerfacecolor="white", label="classic BIC, I2")
        axes.set(xlabel="window size B (s)", ylabel=label)
    both[0].legend(frameon=False, fontsize=9)
    return figure

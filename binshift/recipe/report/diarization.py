"""The report's section on diarization: error by condition, what each step adds, and timelines."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from binshift.recipe.ablation import STEPS
from binshift.recipe.report import comparisons
from binshift.recipe.report.runs import COLLAR, Run, read_runs
from binshift.recipe.report.section import Block, Figure, Heading, Headline, Section, Table
from binshift.recipe.sets import role
from binshift.scoring.comparison import compare
from binshift.scoring.evaluation import Score
from binshift.turns import Turns
from binshift.views.style import COLOURS, INK, new_figure
from binshift.views.timeline import compact_timeline

CAPTIONS = {
    "default": "The default system, with the number of speakers unknown",
    "count_given": "The same, with the number of speakers given",
    "accurate": "With `--accurate`, the number of speakers unknown",
}
_ERROR_PARTS = ["miss", "false alarm", "confusion"]


def section(data: Path, exp: Path) -> Section | None:
    runs = list(read_runs(data, exp))
    if not runs:
        return None
    leading = {run.set_name: run.system for run in reversed(runs)}
    first = [run for run in runs if run.system == leading[run.set_name]]
    blocks: list[Block] = [
        "The diarization error rate (DER) is the share of speaking time that is missed, found "
        "where no one spoke (false alarm) or given to the wrong person (confusion). Whole "
        f"recordings are scored, or what a set's UEM names, overlap included, but for {COLLAR} s "
        "on each side of every reference boundary. JER weighs all speakers alike and has no "
        "collar. Rates are in percent. Sets whose names end in `dev` are tuned on, so judge by "
        "the others.",
        _error_bars(first),
    ]
    for system in dict.fromkeys(run.system for run in runs):
        rows = [row for run in runs if run.system == system for row in _condition_rows(run)]
        name = f"diarization_{system}" if system in CAPTIONS else f"system_{system}"
        blocks.append(Table(name, CAPTIONS.get(system, f"`{system}`"), pd.DataFrame(rows)))
    if any(run.system == "accurate" and run.set_name == "real" for run in runs):
        blocks.append(
            "The segmentation network of `--accurate` has probably seen the AMI meetings in "
            "training, so its figures on any of them may be too good."
        )
    blocks += comparisons.other_systems(runs)
    blocks += [*comparisons.methods(first), *comparisons.steadiness(first), *_steps(first)]
    held_out = [run for run in first if role(run.folder) == "report"] or first
    blocks += [
        Heading("The best, the median and the worst"),
        "Speakers that the scorer pairs share a colour, and two who talk at once share the lane. "
        "Red marks the time that counts as an error.",
        *(figure for run in held_out for figure in _timelines(run)),
    ]
    every = pd.DataFrame(row for run in runs for row in _recording_rows(run))
    blocks.append(Table("diarization_recordings", "Every recording", every, folded=True))
    return Section("Diarization", blocks, [_headline(run) for run in held_out])


def _rates(score: Score) -> dict[str, float]:
    parts = dict(zip(_ERROR_PARTS, score.errors.parts, strict=True))
    return {"DER": score.errors.der, **parts, "JER": score.jer}


def _condition_rows(run: Run) -> Iterator[dict[str, object]]:
    for condition, names in run.conditions().items():
        score = run.total(names)
        counts = {"right count": score.right_count, "recordings": score.recordings}
        yield {"set": run.set_name, "condition": condition, **_rates(score), **counts}


def _recording_rows(run: Run) -> Iterator[dict[str, object]]:
    for name, score in run.scores.items():
        names = {"system": run.system, "set": run.set_name, "recording": name}
        counts = {"speakers": score.reference_speakers, "found": score.system_speakers}
        yield {**names, **_rates(score), **counts}


def _headline(run: Run) -> Headline:
    total = run.total()
    system = "" if run.system == "default" else f", {run.system.replace('_', ' ')}"
    detail = f"speaker count right in {total.right_count} of {total.recordings}"
    return Headline(f"DER on {run.set_name}{system}", f"{total.errors.der:.1f}%", detail)


def _error_bars(runs: list[Run]) -> Figure:
    rows = pd.DataFrame(row for run in runs for row in _condition_rows(run))
    places = rows.index + 0.6 * rows["set"].factorize()[0]  # a gap between the sets
    figure, (axes,) = new_figure(height=0.9 + 0.26 * len(rows))
    left = 0 * rows["DER"]
    for part, colour in zip(_ERROR_PARTS, (COLOURS[4], COLOURS[1], COLOURS[0]), strict=True):
        bars = axes.barh(places, rows[part], 0.72, left, color=colour, label=part)
        left = left + rows[part]
    axes.bar_label(bars, [f"{der:.1f}" for der in rows["DER"]], padding=4, fontsize=9, color=INK)
    axes.set_yticks(places, rows["set"] + ", " + rows["condition"], parse_math=False)
    axes.set_xlim(0, 1.08 * max(rows["DER"].max(), 1))
    axes.set_xlabel("DER (%)")
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    figure.legend(loc="outside upper right", ncols=3, frameon=False, fontsize=9)
    return Figure("diarization_errors", "Where the error lies, by condition", figure)


def _steps(runs: list[Run]) -> list[Block]:
    rows = []
    for run in runs:
        found = run.variants("step_")
        for number, step in enumerate(STEPS) if len(found) == len(STEPS) else ():
            total = found[str(number)].total()
            counts = {"right count": total.right_count, "recordings": total.recordings}
            rows.append({"set": run.set_name, "step": step, **_rates(total), **counts})
    table = Table("diarization_by_step", "The error as the steps are added", pd.DataFrame(rows))
    return [Heading("What each step contributes"), table] if rows else []


def _timelines(run: Run) -> Iterator[Figure]:
    """Of the conversations with several speakers, if there are any: one alone shows little."""
    names = [name for name, score in run.scores.items() if score.reference_speakers > 1]
    ranked = sorted(names or run.scores, key=lambda name: run.scores[name].errors.der)
    ranks = {len(ranked) // 2: "median", len(ranked) - 1: "worst", 0: "best"} if ranked else {}
    for place, rank in sorted(ranks.items()):
        name, set_name = ranked[place], run.set_name
        score, reference = run.scores[name], run.references[name]
        output = run.outputs.get(name, Turns())
        title = (
            f"{name}: DER {score.errors.der:.1f}%, "
            f"speakers {score.reference_speakers}, found {score.system_speakers}"
        )
        end = max((turn.end for turn in [*reference, *output]), default=0)
        among = " among those with several speakers" if names else ""
        caption = f"The {rank} conversation of {set_name}{among}"
        drawing = compact_timeline(
            title, output, end, compare(reference, output, COLLAR, uem=run.uem.get(name))
        )
        yield Figure(f"timeline_{set_name}_{rank}", caption, drawing)

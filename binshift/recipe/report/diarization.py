"""The report's section on diarization: error by condition, what each step adds, and timelines."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from binshift.errors import BinshiftError
from binshift.formats.rttm import read_rttm
from binshift.formats.table import read_table
from binshift.recipe.report.section import Block, Figure, Heading, Headline, Section, Table
from binshift.scoring.comparison import compare
from binshift.scoring.evaluation import Score, evaluate_all, pool
from binshift.turns import Turns
from binshift.views.style import COLOURS, INK, new_figure
from binshift.views.timeline import compact_timeline

COLLAR = 0.25
SYSTEMS = {
    "default": "The default system, with the number of speakers unknown",
    "count_given": "The same, with the number of speakers given",
    "accurate": "With `--accurate`, the number of speakers unknown",
}
_SET_ORDER = ("conv_test", "conv_real", "conv_dev")
_ERROR_PARTS = ["miss", "false alarm", "confusion"]


@dataclass(frozen=True)
class Run:
    """One system's output on one set of conversations."""

    system: str
    set_name: str
    references: dict[str, Turns]
    outputs: dict[str, Turns]
    groups: dict[str, str]
    scores: dict[str, Score]

    @property
    def total(self) -> Score:
        return pool(self.scores.values())

    def conditions(self) -> dict[str, Score]:
        """Each condition if there are several, then all of them."""
        names = sorted(set(self.groups.values()))
        scores = {
            name: pool(s for key, s in self.scores.items() if self.groups.get(key) == name)
            for name in names
        }
        return (scores if len(names) > 1 else {}) | {"all": self.total}


def section(data: Path, exp: Path) -> Section | None:
    runs = list(read_runs(data, exp))
    if not runs:
        return None
    first = [run for run in runs if run.system == runs[0].system]
    blocks: list[Block] = [
        "The diarization error rate (DER) is the share of speaking time that is missed, found "
        "where no one spoke (false alarm) or given to the wrong person (confusion). Whole "
        f"recordings are scored, overlap included, but for {COLLAR} s on each side of every "
        "reference boundary. JER weighs all speakers alike and has no collar. Rates are in "
        "percent. Settings are tuned on `dev`, so judge by the other sets.",
        _error_bars(first),
    ]
    for system, caption in SYSTEMS.items():
        if rows := [row for run in runs if run.system == system for row in _condition_rows(run)]:
            blocks.append(Table(f"diarization_{system}", caption, pd.DataFrame(rows)))
    if any(run.system == "accurate" and run.set_name == "conv_real" for run in runs):
        blocks.append(
            "The segmentation network of `--accurate` has probably seen the AMI meetings in "
            "training, so its figures on any of them may be too good."
        )
    blocks += _steps(exp / "results" / "diarization_steps.tsv")
    held_out = [run for run in first if run.set_name != "conv_dev"] or first
    blocks += [
        Heading("The best, the median and the worst"),
        "Speakers that the scorer pairs share a colour, and two who talk at once share the lane. "
        "Red marks the time that counts as an error.",
        *(figure for run in held_out for figure in _timelines(run)),
    ]
    every = pd.DataFrame(row for run in runs for row in _recording_rows(run))
    blocks.append(Table("diarization_recordings", "Every recording", every, folded=True))
    return Section("Diarization", blocks, [_headline(run) for run in held_out])


def read_runs(data: Path, exp: Path) -> Iterator[Run]:
    for system in SYSTEMS:
        found = {path.parent.name for path in (exp / "diarization" / system).glob("*/rttm")}
        for name in sorted(found, key=lambda name: (_set_rank(name), name)):
            if (data / name / "rttm").exists():  # a set without a reference can't be scored
                yield _read_run(system, data / name, exp / "diarization" / system / name / "rttm")


def _read_run(system: str, folder: Path, output: Path) -> Run:
    recordings = read_table(folder / "wav.scp")
    references, outputs = read_rttm(folder / "rttm"), read_rttm(output)
    if strangers := outputs.keys() - recordings.keys():
        raise BinshiftError(
            f"{output}: {min(strangers)} is not in {folder / 'wav.scp'}; run stage 9 again"
        )
    references = {name: references.get(name, Turns()) for name in recordings}
    groups = read_table(folder / "reco2group") if (folder / "reco2group").exists() else {}
    groups = {name: groups[name] for name in recordings if name in groups}
    scores = evaluate_all(references, outputs, COLLAR)
    return Run(system, folder.name, references, outputs, groups, scores)


def _short(set_name: str) -> str:
    return set_name.removeprefix("conv_")


def _rates(score: Score) -> dict[str, float]:
    parts = dict(zip(_ERROR_PARTS, score.errors.parts, strict=True))
    return {"DER": score.errors.der, **parts, "JER": score.jer}


def _condition_rows(run: Run) -> Iterator[dict[str, object]]:
    for condition, score in run.conditions().items():
        counts = {"right count": score.right_count, "recordings": score.recordings}
        yield {"set": _short(run.set_name), "condition": condition, **_rates(score), **counts}


def _recording_rows(run: Run) -> Iterator[dict[str, object]]:
    for name, score in run.scores.items():
        names = {"system": run.system, "set": _short(run.set_name), "recording": name}
        counts = {"speakers": score.reference_speakers, "found": score.system_speakers}
        yield {**names, **_rates(score), **counts}


def _headline(run: Run) -> Headline:
    total = run.total
    system = "" if run.system == "default" else f", {run.system.replace('_', ' ')}"
    detail = f"speaker count right in {total.right_count} of {total.recordings}"
    return Headline(f"DER on {_short(run.set_name)}{system}", f"{total.errors.der:.1f}%", detail)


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


def _steps(path: Path) -> list[Block]:
    if not path.exists():
        return []
    rows = pd.read_csv(path, sep="\t").rename(columns={"der": "DER", "missed": "miss"})
    rows = rows.rename(columns=lambda name: name.replace("_", " "))
    rows = rows.sort_values("set", kind="stable", key=lambda sets: sets.map(_set_rank))
    rows.insert(0, "set", rows.pop("set").map(_short))
    caption = "The error as the steps are added"
    return [Heading("What each step contributes"), Table("diarization_by_step", caption, rows)]


def _set_rank(name: str) -> int:
    return [*_SET_ORDER, name].index(name)


def _timelines(run: Run) -> Iterator[Figure]:
    """Of the conversations with several speakers, if there are any: one alone shows little."""
    names = [name for name, score in run.scores.items() if score.reference_speakers > 1]
    ranked = sorted(names or run.scores, key=lambda name: run.scores[name].errors.der)
    ranks = {len(ranked) // 2: "median", len(ranked) - 1: "worst", 0: "best"} if ranked else {}
    for place, rank in sorted(ranks.items()):
        name, set_name = ranked[place], _short(run.set_name)
        score, reference = run.scores[name], run.references[name]
        output = run.outputs.get(name, Turns())
        title = (
            f"{name}: DER {score.errors.der:.1f}%, "
            f"speakers {score.reference_speakers}, found {score.system_speakers}"
        )
        end = max((turn.end for turn in [*reference, *output]), default=0)
        among = " among those with several speakers" if names else ""
        caption = f"The {rank} conversation of {set_name}{among}"
        drawing = compact_timeline(title, output, end, compare(reference, output, COLLAR))
        yield Figure(f"timeline_{set_name}_{rank}", caption, drawing)

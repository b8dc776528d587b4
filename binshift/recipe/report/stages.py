"""The report's section on how long the recipe took."""

from pathlib import Path

import pandas as pd

from binshift.recipe.report.section import Headline, Section, Table


def section(_data: Path, exp: Path) -> Section | None:
    path = exp / "results" / "stages.tsv"
    if not path.exists():
        return None
    rows = pd.read_csv(path, sep="\t").drop_duplicates("stage", keep="last").sort_values("stage")
    if rows.empty:
        return None
    total = rows["seconds"].sum()
    rows["share (%)"] = 100 * rows["seconds"] / max(total, 1)
    took = f"{total / 60:.1f} min"
    stages = f"stages {rows['stage'].min()} to {rows['stage'].max()}"
    table = Table("stage_times", f"Wall-clock time of each stage's latest run: {took} in all", rows)
    return Section("Time", [table], [Headline("The recipe's time", took, stages)])

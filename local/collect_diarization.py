#!/usr/bin/env python
"""Join the jobs' turns in PARTS into EXP/diarization/SYSTEM/SET/rttm, and score the steps."""

from pathlib import Path

from binshift.formats.rttm import read_rttm, write_rttm
from binshift.recipe import script
from binshift.recipe.ablation import STEPS
from binshift.recipe.tables import write_tsv
from binshift.training.tuning import outcome
from binshift.turns import Turns


def joined(folder: Path) -> dict[str, Turns]:
    return dict(sorted(pair for part in folder.glob("rttm.*") for pair in read_rttm(part).items()))


def main() -> None:
    args = script.parser(__doc__, "data", "exp", "parts").parse_args()
    for system in ("default", "count_given", "accurate"):
        for folder in args.parts.glob(f"{system}/*"):
            write_rttm(args.exp / "diarization" / system / folder.name / "rttm", joined(folder))
    rows = []
    for number, step in enumerate(STEPS):
        for folder in sorted(args.parts.glob(f"step{number}/*")):
            found, references = joined(folder), read_rttm(args.data / folder.name / "rttm")
            errors, right, count = outcome(
                (references.get(name, Turns()), found.get(name, Turns()))
                for name in sorted({*references, *found})
            )
            parts = dict(zip(("missed", "false_alarm", "confusion"), errors.parts, strict=True))
            row = {"step": step, "set": folder.name, "der": errors.der, **parts}
            rows.append({**row, "right_count": right, "recordings": count})
    if rows:
        write_tsv(args.exp / "results/diarization_steps.tsv", rows)


if __name__ == "__main__":
    script.run(main)

"""The report's section on what its figures came from."""

from pathlib import Path

import pandas as pd

from binshift.errors import BinshiftError
from binshift.formats.datadir import read_datadir
from binshift.recipe import provenance, sets
from binshift.recipe.corpora import ownership
from binshift.recipe.corpora.sizes import hours
from binshift.recipe.report.section import Block, Section, Table
from binshift.recipe.stamps import Stages

PAPERS = (
    "Change detection follows Zdansky (2006), BINSEG: an efficient speaker-based segmentation "
    "technique. Clustering follows Salmun, Opher and Lapidot (2016), On the use of PLDA i-vector "
    "scoring for clustering short segments."
)


def section(data: Path, exp: Path) -> Section:
    stamps = Stages(data, exp).finished()
    commits = [commit for commit in dict.fromkeys(stamp.commit for stamp in stamps) if commit]
    made = f"This report is from commit `{provenance.commit() or 'unknown'}`"
    made += f", and the stages ran at `{'`, `'.join(commits)}`." if commits else "."
    blocks: list[Block] = [PAPERS, made]
    if rows := [_size(folder) for folder in ownership.source_folders(data)]:
        caption = "The data. Hours are estimated from a sample of each set's files."
        blocks.append(Table("data_sets", caption, pd.DataFrame(rows, dtype=object), {"hours": 2}))
    if changed := sorted({line for stamp in stamps for line in stamp.changed}):
        table = pd.DataFrame(
            [line.split(maxsplit=1) for line in changed], columns=["file", "setting"]
        )
        blocks.append(Table("changed_settings", "Settings that differ from the commit's", table))
    elif commits:
        blocks.append("The stages ran with the commit's own settings.")
    return Section("What this came from", blocks)


def _size(folder: Path) -> dict[str, object]:
    source = ownership.origin(folder) or "own lists"
    if ownership.origin(folder) and not ownership.is_untouched(folder):
        source += ", edited"
    row: dict[str, object] = {"set": folder.name, "corpus": source}
    is_talk = folder.name.startswith(sets.PREFIX)
    try:
        lists = read_datadir(folder)
        has_speakers = not is_talk and folder.name not in ownership.SOUND_SETS
        row |= {"use": sets.role(folder) if is_talk else None, "files": len(lists.wav)}
        row |= {"speakers": len(lists.spk2utt) if has_speakers else None}
        return row | {"hours": hours(lists)}
    except BinshiftError, OSError:  # scoring needs no audio, so it may be elsewhere
        return row

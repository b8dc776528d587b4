"""The files that the change detection stages share."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from binshift.change.settings import SweepSettings
from binshift.change.tree import GainTree
from binshift.core.arrays import Floats, Ints
from binshift.errors import BinshiftError
from binshift.formats.archive import ScpTable, read_ark, write_ark
from binshift.formats.datadir import read_datadir
from binshift.formats.rttm import read_rttm
from binshift.scoring.changes import speaker_changes

MIXED_SETS = ("dev_mixed", "test_mixed")


@dataclass(frozen=True)
class ExperimentSettings:
    sweep: SweepSettings
    block_seconds: float
    compared_blocks: tuple[float, ...]
    conversations: tuple[str, ...]

    @property
    def blocks(self) -> list[float]:
        return sorted({self.block_seconds, *self.compared_blocks})


def need(path: Path, stage: int) -> Path:
    if not path.exists():
        raise BinshiftError(f"{path} is missing; run stage {stage} first")
    return path


def read_features(folder: Path) -> ScpTable:
    return ScpTable(need(folder / "feats.scp", stage=2))


def read_references(folder: Path) -> dict[str, Floats]:
    """The times of each recording's true changes."""
    turns = read_rttm(need(folder / "rttm", stage=1))
    return {name: speaker_changes(turns.get(name, [])) for name in read_datadir(folder).wav}


def read_trees(exp: Path, data_set: str, statistic: str) -> dict[str, GainTree]:
    table = ScpTable(need(exp / "trees" / data_set / f"{statistic}.scp", stage=3))
    return {name: GainTree.from_matrix(matrix) for name, matrix in table.items()}


def write_decisions(system: Path, job: int, found: Mapping[str, Ints]) -> None:
    """A row for each change: its frame and, from an on-line system, when it was decided."""
    matrices = {name: np.c_[rows].astype(np.float64) for name, rows in found.items()}
    write_ark(system / f"changes.{job}.ark", matrices)


def read_decisions(system: Path) -> dict[str, Ints]:
    """Without the recordings in which the system found nothing."""
    entries = (entry for part in system.glob("changes.*.ark") for entry in read_ark(part))
    return {name: rows.astype(int) for name, rows in entries if rows.size}


def labelled_sets(data: Path, settings: ExperimentSettings) -> list[str]:
    """The sets of conversations that this corpus has. With `segments` or a UEM, it isn't whole."""
    return [
        name
        for name in settings.conversations
        if (data / name / "rttm").exists()
        and not any((data / name / part).exists() for part in ("segments", "uem"))
    ]

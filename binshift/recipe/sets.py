"""The sets of conversations in a data folder, DATA/conv_NAME, and what NAME says of their use."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Literal

from binshift.formats.rttm import read_rttm
from binshift.formats.table import read_table

PREFIX = "conv_"
MOODS = "moods"  # speaker folders in which people change tone; for tuning only

Role = Literal["training", "tuning", "report"]


def role(folder: Path) -> Role:
    """A name that ends in `train` is trained on, and one that ends in `dev` is tuned on."""
    name = folder.name.lower()
    return "training" if name.endswith("train") else "tuning" if name.endswith("dev") else "report"


def conversation_sets(data: Path, *roles: Role) -> list[Path]:
    """The sets that have any of these roles."""
    folders = sorted(wav.parent for wav in data.glob(f"{PREFIX}*/wav.scp"))
    return [folder for folder in folders if role(folder) in roles]


def training_sets(data: Path) -> list[Path]:
    return conversation_sets(data, "training")


def tuning_sets(data: Path) -> list[Path]:
    return conversation_sets(data, "tuning")


def is_report_set(folder: Path) -> bool:
    return folder.name.startswith(PREFIX) and role(folder) == "report"


def shared_recordings(data: Path) -> Iterator[str]:
    """A message for each two sets of different roles that have a recording in common."""
    folders = conversation_sets(data, "training", "tuning", "report")
    marks = {folder: _recording_marks(folder) for folder in folders}
    for first, second in combinations(folders, 2):
        shared = sorted(marks[first][mark] for mark in marks[first].keys() & marks[second].keys())
        if shared and role(first) != role(second):
            yield (
                f"{shared[0]} is in both {first}, a {role(first)} set, and {second}, a"
                f" {role(second)} set, which flatters results; remove it from one"
            )


def _recording_marks(folder: Path) -> dict[object, str]:
    """A recording is known by its entry, its bytes, or its name together with its turns."""
    marks: dict[object, str] = {}
    for name, entry in read_table(folder / "wav.scp").items():
        marks[entry] = name
        with suppress(OSError), Path(entry).open("rb") as file:
            if size := file.seek(0, os.SEEK_END):  # the middle, as silence may lead and trail
                file.seek(size // 2)
                marks[size, hashlib.sha256(file.read(1 << 20)).digest()] = name
    for name, turns in read_rttm(folder / "rttm").items() if (folder / "rttm").exists() else ():
        marks[name, *turns] = name
    return marks

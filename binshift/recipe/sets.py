"""The sets of conversations in a data folder, DATA/conv_NAME, and what NAME says of their use."""

from pathlib import Path
from typing import Literal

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


def report_sets(data: Path) -> list[Path]:
    """Those that nothing is fitted or tuned on."""
    return conversation_sets(data, "report")


def is_report_set(folder: Path) -> bool:
    return folder.name.startswith(PREFIX) and role(folder) == "report"

"""The files that a data directory may hold, and what the key of each one names."""

from pathlib import Path
from typing import Literal

Keyed = Literal["recording", "utterance", "speaker"]

# A line a key.
TABLES: dict[str, Keyed] = {
    "wav.scp": "recording",
    "reco2num_spk": "recording",
    "reco2group": "recording",
    "reco2dur": "recording",
    "reco2file_and_channel": "recording",
    "segments": "utterance",
    "utt2spk": "utterance",
    "utt2effects": "utterance",
    "utt2dur": "utterance",
    "utt2lang": "utterance",
    "utt2uniq": "utterance",
    "utt2num_frames": "utterance",
    "text": "utterance",
    "feats.scp": "utterance",
    "vad.scp": "utterance",
    "spk2gender": "speaker",
    "cmvn.scp": "speaker",
}

# Many lines a recording, whose name is in this field.
TIMED_FILES = {"rttm": 1, "uem": 0}

# What the recipe computes from the lists, and so must not outlive them.
COMPUTED_FILES = ("feats.scp", "vad.scp", "utt2num_frames")

ALL_FILES = (*TABLES, *TIMED_FILES, "spk2utt")
LIST_FILES = tuple(name for name in ALL_FILES if name not in COMPUTED_FILES)

_PREFIXES: dict[str, Keyed] = {"reco": "recording", "utt": "utterance", "spk": "speaker"}


def keyed_by(name: str) -> Keyed | None:
    """What a file's keys name. A table of the user's, such as utt2age, says so by its name."""
    if name in TIMED_FILES:
        return "recording"
    prefix, two, rest = name.partition("2")
    return TABLES.get(name) or (_PREFIXES.get(prefix) if two and rest.isidentifier() else None)


def files_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir() if keyed_by(path.name) and path.is_file())


def new_backup(folder: Path) -> Path:
    """A new, numbered folder in `.backup`: a later backup never replaces an earlier one."""
    numbers = [int(path.name) for path in folder.glob(".backup/*") if path.name.isdecimal()]
    backup = folder / ".backup" / str(max(numbers, default=0) + 1)
    backup.mkdir(parents=True)
    return backup

"""From audio files to the lists of a data directory."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from binshift.errors import BinshiftError
from binshift.formats.audio import AUDIO_SUFFIXES
from binshift.formats.datadir import DataDir, write_datadir
from binshift.formats.rttm import write_rttm
from binshift.turns import Turns

Speakers = dict[str, list[Path]]


class Lists(NamedTuple):
    """A data directory before it is written. Conversations have turns."""

    datadir: DataDir
    turns: dict[str, Turns] | None = None

    def write(self, folder: Path) -> None:
        if self.turns is not None:
            write_rttm(folder / "rttm", self.turns)
        write_datadir(folder, self.datadir)


def audio_files(folder: Path) -> list[Path]:
    return [path for path in files_under(folder) if path.suffix.lower() in AUDIO_SUFFIXES]


def files_under(folder: Path) -> list[Path]:
    files = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(files)


def subfolders(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if p.is_dir() and not p.name.startswith("."))


def speaker_folders(folders: Iterable[Path]) -> Speakers:
    """The audio under each folder, by the folder's name. Folders of one name are one speaker."""
    speakers: Speakers = {}
    names: dict[str, str] = {}
    for folder in folders:
        # No hyphen, which ends the speaker's part of an utterance's name: Kaldi needs both sorted.
        speaker = re.sub(r"[\x00-/\s]", "_", folder.name)
        if files := audio_files(folder):
            if names.setdefault(speaker, folder.name) != folder.name:
                other = names[speaker]
                raise BinshiftError(f"{folder}: too like '{other}' to name a speaker; rename one")
            speakers.setdefault(speaker, []).extend(files)
    return speakers


def speaker_lists(speakers: Mapping[str, list[Path]]) -> Lists:
    wav, utt2spk = {}, {}
    for speaker, files in speakers.items():
        for name, path in name_files(files, prefix=f"{speaker}-").items():
            wav[name], utt2spk[name] = str(path), speaker
    return Lists(DataDir(wav, utt2spk))


def sound_lists(files: list[Path]) -> Lists:
    wav = {name: str(path) for name, path in name_files(files).items()}
    return Lists(DataDir(wav, {name: name for name in wav}))


def name_files(files: list[Path], prefix: str = "") -> dict[str, Path]:
    """A distinct key for each file: its stem, with as much of its path as tells them all apart."""
    common = Path(os.path.commonpath([path.parent for path in files]))
    relative = [path.relative_to(common) for path in files]
    for names in (
        (path.stem for path in relative),
        ("-".join(path.with_suffix("").parts) for path in relative),
        (f"{path.stem}-{number}" for number, path in enumerate(relative, 1)),
    ):
        keys = [prefix + re.sub(r"\s", "_", name).removeprefix(prefix) for name in names]
        if len(set(keys)) == len(files):
            break
    return dict(zip(keys, files, strict=True))

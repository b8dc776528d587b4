"""From audio files to the lists of a data directory."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.audio_names import UNFIT_FOR_RTTM, find_audio, recording_ids
from binshift.formats.datadir import DataDir, write_datadir
from binshift.formats.rttm import write_rttm
from binshift.turns import Turns

Speakers = dict[str, list[Path]]


class Lists(NamedTuple):
    """A data directory before it is written. Conversations have turns."""

    datadir: DataDir
    turns: dict[str, Turns] | None = None
    uem: dict[str, list[tuple[float, float]]] | None = None

    def subset(self, names: Iterable[str]) -> Lists:
        """Of a set of conversations."""
        chosen = set(names)

        def only[Value](table: Mapping[str, Value] | None) -> dict[str, Value]:
            return {name: value for name, value in (table or {}).items() if name in chosen}

        old = self.datadir
        tables = (
            only(old.wav),
            only(old.utt2spk),
            None,
            only(old.reco2num_spk),
            only(old.reco2group),
        )
        return Lists(DataDir(*tables), only(self.turns), only(self.uem))

    def write(self, folder: Path) -> None:
        if self.turns is not None:
            write_rttm(folder / "rttm", self.turns)
        if self.uem:
            regions = ((name, *region) for name in sorted(self.uem) for region in self.uem[name])
            write_text(folder / "uem", "".join(f"{n} 1 {a:.3f} {b:.3f}\n" for n, a, b in regions))
        write_datadir(folder, self.datadir)


def audio_files(folder: Path) -> list[Path]:
    """All the audio under a folder, which may have none or not exist."""
    with suppress(BinshiftError):
        return [Path(name) for name in find_audio([folder] if folder.is_dir() else [])]
    return []


def subfolders(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if p.is_dir() and not p.name.startswith("."))


def speaker_name(text: str) -> str:
    """Nothing that sorts before the hyphen which ends the speaker's part of an utterance's name,
    since Kaldi needs speakers and utterances in one order."""
    return re.sub(r"[!-\-/]", "_", UNFIT_FOR_RTTM.sub("_", text))


def speaker_folders(folders: Iterable[Path]) -> Speakers:
    """The audio under each folder, by the folder's name. Folders of one name are one speaker."""
    speakers: Speakers = {}
    names: dict[str, str] = {}
    for folder in folders:
        speaker = speaker_name(folder.name)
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
    """A distinct key for each file, each starting with the prefix."""
    names = recording_ids(files)
    if not all(name.startswith(prefix) for name in names):
        names = [prefix + name for name in names]
    return dict(zip(names, files, strict=True))

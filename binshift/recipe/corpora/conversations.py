"""Any folder of recordings with RTTM references, such as AMI or VoxConverse."""

import re
from collections import defaultdict
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.datadir import DataDir
from binshift.formats.rttm import read_rttm
from binshift.formats.uem import read_uem
from binshift.recipe.corpora.lists import Lists, audio_files, name_files, sound_lists
from binshift.turns import Turns


def conversation_lists(
    audio: Path, references: Path | None = None, uems: Path | None = None
) -> Lists:
    """The recordings that have a reference. `references` and `uems` are a file or a folder each."""
    references = references or audio
    rttms = [references] if references.is_file() else rttm_files(references)
    if not rttms:
        raise BinshiftError(f"{references}: no .rttm files here")
    finder = _AudioFinder(audio)
    turns: dict[Path, Turns] = {}
    for rttm in rttms:
        recordings = read_rttm(rttm)
        if not recordings and finder.has(rttm.stem):  # no one speaks in it
            recordings = {rttm.stem: Turns()}
        for recording, its_turns in recordings.items():
            # A file for one recording goes with its namesake, whatever its lines call it.
            by_file = len(recordings) == 1 and finder.has(rttm.stem)
            path = finder.find(rttm.stem if by_file else recording, rttm)
            if turns.setdefault(path, its_turns) != its_turns:
                raise BinshiftError(f"{rttm}: another RTTM gives {path.name} different turns")
    if not turns:
        raise BinshiftError(f"{references}: its RTTM has no turns")

    files = name_files(sorted(turns))
    datadir = DataDir(
        wav={name: str(path) for name, path in files.items()},
        utt2spk={name: name for name in files},
        reco2num_spk={name: max(1, len(turns[path].speakers)) for name, path in files.items()},
        reco2group={name: condition(name) for name in files},
    )
    regions = {}
    for uem in _uem_files([uems] if uems else [audio, references]):
        for recording, its_regions in (named := read_uem(uem)).items():
            key = uem.stem if len(named) == 1 and finder.has(uem.stem) else recording
            if finder.has(key):
                regions[finder.find(key, uem)] = its_regions
    return Lists(
        datadir,
        {name: turns[path] for name, path in files.items()},
        {name: regions[path] for name, path in files.items() if path in regions},
    )


def unlabelled_lists(audio: Path) -> Lists:
    """Every recording, to be diarized but not scored."""
    if not (files := audio_files(audio)):
        raise BinshiftError(f"{audio}: no audio files here")
    return sound_lists(files)


def _uem_files(places: list[Path]) -> list[Path]:
    inside = {path for place in places for path in place.rglob("[!.]*.[uU][eE][mM]")}
    return sorted(inside) + [place for place in places if len(places) == 1 and not place.is_dir()]


def rttm_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("[!.]*.[rR][tT][tT][mM]"))


def condition(recording: str) -> str:
    """The letters that a name such as phone01 or meeting_a starts with."""
    match = re.match(r"([^\W\d_]+)[\d_-]", recording)
    return match[1] if match else "other"


class _AudioFinder:
    """Finds a recording's file by its stem, or by its start: ES2004a.Mix-Headset.wav."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        by_stem, by_start = defaultdict(list), defaultdict(list)
        for path in audio_files(folder):
            by_stem[path.stem].append(path)
            by_start[path.name.partition(".")[0]].append(path)
        self._files = {**by_start, **by_stem}

    def has(self, recording: str) -> bool:
        return recording in self._files

    def find(self, recording: str, rttm: Path) -> Path:
        if not self.has(recording):
            raise BinshiftError(f"{rttm}: there is no audio for {recording} in {self._folder}")
        paths = self._files[recording]
        if len(paths) > 1:
            paths = [path for path in paths if path.parent == rttm.parent] or paths
        if len(paths) > 1:
            raise BinshiftError(f"{rttm}: {recording} could be {paths[0]} or {paths[1]}; keep one")
        return paths[0]

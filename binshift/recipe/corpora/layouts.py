"""The folder layouts that `--corpus` recognises. Each gives the speakers of train, dev and test."""

import re
from dataclasses import dataclass
from pathlib import Path

from binshift.core.seeding import generator
from binshift.errors import BinshiftError
from binshift.recipe.corpora.conversations import conversation_lists, rttm_files
from binshift.recipe.corpora.lists import (
    Lists,
    Speakers,
    audio_files,
    sound_lists,
    speaker_folders,
    speaker_lists,
    subfolders,
)
from binshift.recipe.corpora.ownership import SOUND_SETS, SPEAKER_SETS
from binshift.recipe.corpora.single_speakers import Cutter, split_conversations
from binshift.recipe.sets import MOODS, PREFIX, role

MIN_SPEAKERS = 2  # in each set: with fewer there is no change to find
_NOT_SPEAKERS = {*SOUND_SETS, MOODS, "conversations"}
_SPEAKER_SET = {"training": "train", "tuning": "dev", "report": "test"}


@dataclass(frozen=True)
class SplitSettings:
    """How many speakers dev and test each take, where a corpus comes without them."""

    fraction: float = 0.15
    max_speakers: int = 200

    def __post_init__(self) -> None:
        if not 0 < self.fraction <= 1 / 3 or self.max_speakers < MIN_SPEAKERS:
            raise ValueError("the split needs a fraction in (0, 0.33] and 2 speakers or more")


def corpus_lists(
    corpus: Path, split: SplitSettings, cutter: Cutter | None = None
) -> dict[str, Lists]:
    """Every data directory that a corpus gives, by name.

    With a cutter, conversations give their speakers to train, and to a dev or test that is missing.
    """
    if not corpus.is_dir():
        raise BinshiftError(f"{corpus}: no such folder; --corpus takes a folder or librispeech")
    lists = _conversation_sets(corpus)
    sets: dict[str, Speakers] = {}
    if not lists or (corpus / "conversations").is_dir():
        root = corpus / "LibriSpeech" if (corpus / "LibriSpeech").is_dir() else corpus
        sets = librispeech_sets(subfolders(root)) or _voxceleb(corpus) or _speaker_folders(corpus)
    sets = {name: speakers for name, speakers in sets.items() if speakers}
    if cutter and lists:
        labels_are_global = cutter.labels_are_global(lists)
        alone = not sets
        if alone:
            lists = split_conversations(lists, labels_are_global, split.fraction, corpus)
        for name, conversations in lists.items():
            part = _SPEAKER_SET[role(Path(name))]
            if alone or part == "train":
                for speaker, files in cutter.cut(name, conversations, labels_are_global).items():
                    sets.setdefault(part, {}).setdefault(speaker, []).extend(files)
    lists |= split_lists(sets, split, corpus)
    for name in SOUND_SETS:
        if files := audio_files(corpus / name):
            lists[name] = sound_lists(files)
    if (corpus / MOODS).is_dir() and (actors := speaker_folders(subfolders(corpus / MOODS))):
        lists[MOODS] = speaker_lists(actors)
    return lists


def _conversation_sets(corpus: Path) -> dict[str, Lists]:
    """[conversations/]NAME/ with audio and RTTM, or a folder that is one set to be split."""
    nested = (corpus / "conversations").is_dir()
    root = corpus / "conversations" if nested else corpus
    if not nested and ((corpus / "speech").is_dir() or not rttm_files(corpus)):
        return {}
    folders = [f for f in subfolders(root) if nested or rttm_files(f)]
    if nested and any(root.glob("*.rttm")):
        raise BinshiftError(f"{root}: put its files in train/, dev/ or test/ inside it")
    if nested or any(role(f) != "report" and audio_files(f) for f in folders):
        return {PREFIX + re.sub(r"\s", "_", f.name): conversation_lists(f) for f in folders}
    return {f"{PREFIX}train": conversation_lists(root)}


def librispeech_sets(subsets: list[Path]) -> dict[str, Speakers]:
    """{train,dev,test}-{clean,other}*/SPEAKER/CHAPTER/*.flac"""
    folders: dict[str, list[Path]] = {}
    for subset in subsets:
        if match := re.fullmatch(r"(train|dev|test)-(clean|other)(-\d+)?", subset.name):
            folders.setdefault(match[1], []).extend(subfolders(subset))
    return {name: speaker_folders(speakers) for name, speakers in folders.items()}


def _voxceleb(corpus: Path) -> dict[str, Speakers]:
    """[dev|test]/{wav,aac}/idNNNNN/VIDEO/*.{wav,m4a}, where dev is what VoxCeleb trains on."""
    folders: dict[str, list[Path]] = {}
    for pattern in (f"{depth}{kind}" for depth in ("", "*/", "*/*/") for kind in ("wav", "aac")):
        for speaker in sorted(corpus.glob(f"{pattern}/id" + "[0-9]" * 5)):
            is_test = "test" in str(speaker.relative_to(corpus))
            folders.setdefault("test" if is_test else "train", []).append(speaker)
    return {name: speaker_folders(speakers) for name, speakers in folders.items()}


def _speaker_folders(corpus: Path) -> dict[str, Speakers]:
    """[speech/][{train,dev,test}/]SPEAKER/**/AUDIO"""
    root = corpus / "speech" if (corpus / "speech").is_dir() else corpus
    folders = {f.name: f for f in subfolders(root) if f.name.lower() not in _NOT_SPEAKERS}
    if any(root.glob("*.rttm")) or any(map(rttm_files, folders.values())):
        remedy = "move the conversations to conversations/NAME"
        raise BinshiftError(f"{root}: has RTTM among its speakers' folders; {remedy}")
    if sets := {n.lower(): f for n, f in folders.items() if n.lower() in SPEAKER_SETS}:
        return {name: speaker_folders(subfolders(folder)) for name, folder in sets.items()}
    return {"train": speaker_folders(folders.values())}


def split_lists(sets: dict[str, Speakers], split: SplitSettings, corpus: Path) -> dict[str, Lists]:
    """Train, dev and test. A missing set takes training speakers, drawn by their names."""
    sets = {name: dict(speakers) for name, speakers in sets.items() if speakers}
    if "train" not in sets and len(sets) == 1:  # such as LibriSpeech's dev-clean alone
        sets = {"train": sets.popitem()[1]}
    train = sets.setdefault("train", {})
    missing = [name for name in SPEAKER_SETS if name not in sets]
    size = max(MIN_SPEAKERS, min(round(split.fraction * len(train)), split.max_speakers))
    if len(train) < (needed := size * len(missing) + MIN_SPEAKERS):
        raise BinshiftError(
            f"{corpus}: found {len(train)} speakers to train on, and needs {needed} or more;"
            " expected a folder of audio files for each speaker (see docs/data.md)"
        )
    drawn = sorted(train, key=lambda name: generator("split", name).random()) if missing else []
    for name in missing:
        sets[name] = {speaker: train.pop(speaker) for speaker in drawn[:size]}
        drawn = drawn[size:]
    return {name: speaker_lists(sets[name]) for name in SPEAKER_SETS}

"""Training from conversations: which recordings go where, and the speech of one speaker alone."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from binshift.core.arrays import FRAME_RATE, SAMPLE_RATE, Mask, close_gaps, runs
from binshift.core.seeding import generator
from binshift.errors import BinshiftError
from binshift.formats.audio import write_flac
from binshift.formats.datadir import read_entry
from binshift.recipe import script
from binshift.recipe.corpora.lists import Lists, Speakers, speaker_name
from binshift.recipe.regions import region_mask
from binshift.recipe.sets import PREFIX, role
from binshift.turns import Turns

_STEP = SAMPLE_RATE // FRAME_RATE


@dataclass(frozen=True)
class CuttingSettings:
    labels: str = "auto"
    shortest: float = 1.0  # seconds
    longest: float = 15.0
    longest_pause: float = 0.3

    def __post_init__(self) -> None:
        if self.labels not in ("auto", "global", "local"):
            raise ValueError("--conversations.labels takes auto, global or local")
        if not 0 < self.shortest <= self.longest / 2 or self.longest_pause < 0:
            raise ValueError("expected 0 < shortest <= longest / 2, and a pause from 0")


@dataclass(frozen=True)
class Cutter:
    """Writes each utterance to a file, since splicing reads them in any order."""

    folder: Path
    settings: CuttingSettings

    def labels_are_global(self, sets: Mapping[str, Lists]) -> bool:
        """A label in most recordings, such as spk00 or A, can only be a local one."""
        if self.settings.labels != "auto":
            return self.settings.labels == "global"
        recordings = [turns for lists in sets.values() for turns in (lists.turns or {}).values()]
        uses = Counter(speaker for turns in recordings for speaker in turns.speakers)
        return max(uses.values(), default=0) <= len(recordings) / 2

    def cut(self, name: str, lists: Lists, labels_are_global: bool) -> Speakers:
        speakers: Speakers = {}
        for recording in script.progress(list(lists.datadir.wav), f"recordings of {name}"):
            samples = read_entry(lists.datadir.wav[recording])
            regions = (lists.uem or {}).get(recording, [(0, np.inf)])
            scored = region_mask(regions, len(samples) // _STEP)
            turns = (lists.turns or {})[recording]
            for label, start, end in single_speaker_spans(turns, scored, self.settings):
                local = f"{name.removeprefix(PREFIX)}_{recording}_{label}"
                speaker = speaker_name(label if labels_are_global else local)
                where = f"{recording}-" if labels_are_global else ""
                path = self.folder / name / f"{speaker}-{where}{start:07d}.flac"
                write_flac(path, samples[start * _STEP : end * _STEP])
                speakers.setdefault(speaker, []).append(path)
        scope = "in all recordings" if labels_are_global else "within one recording only"
        print(f"  {name}: {len(speakers)} speakers; a label is one person {scope}", file=sys.stderr)
        return speakers


def single_speaker_spans(
    turns: Turns, scored: Mask, settings: CuttingSettings
) -> Iterator[tuple[str, int, int]]:
    """Each speaker, with a first and an end frame between which no one else talks."""
    voices = turns.speaking(len(scored))
    for speaker in turns.speakers:
        own = turns.speaking(len(scored), speaker)
        talking = close_gaps(own > 0, round(settings.longest_pause * FRAME_RATE))
        for start, end in runs(talking & (voices == own) & scored):
            if (seconds := (end - start) / FRAME_RATE) >= settings.shortest:
                edges = np.linspace(
                    start, end, int(np.ceil(seconds / settings.longest)) + 1, dtype=int
                )
                yield from ((speaker, int(a), int(b)) for a, b in pairwise(edges))


def split_conversations(
    sets: Mapping[str, Lists], labels_are_global: bool, fraction: float, corpus: Path
) -> dict[str, Lists]:
    """With a set of each role. A missing one is drawn from training; failing that, from tuning."""
    by_role = {role(Path(name)): name for name in sorted(sets, reverse=True)}
    source = by_role.get("training") or by_role.get("tuning") or by_role["report"]
    result = dict(sets)
    pool = result.pop(source)
    roles = {role(Path(name)) for name in result}
    missing = [name for name, use in (("dev", "tuning"), ("test", "report")) if use not in roles]
    groups = _groups(pool, labels_are_global)
    if len(groups) <= len(missing):
        remedy = "add more, or put them in train/, dev/ and test/ yourself"
        raise BinshiftError(f"{corpus}: too few conversations with speakers of their own; {remedy}")
    for place, name in enumerate(missing):
        taken: list[str] = []
        while len(groups) > len(missing) - place and (
            not taken or len(taken) + len(groups[0]) <= max(2, fraction * len(pool.datadir.wav))
        ):
            taken += groups.pop(0)
        result[PREFIX + name] = pool.subset(taken)
    name = source if "training" in by_role else f"{PREFIX}train"
    return result | {name: pool.subset(recording for group in groups for recording in group)}


def _groups(lists: Lists, labels_are_global: bool) -> list[list[str]]:
    """Recordings that share a speaker stay together. Seeded order, but the largest group last."""
    linked, first_heard = DisjointSet(lists.datadir.wav), dict[str, str]()
    for recording, turns in (lists.turns or {}).items() if labels_are_global else ():
        for speaker in turns.speakers:
            linked.merge(recording, first_heard.setdefault(speaker, recording))
    groups = sorted(map(sorted, linked.subsets()), key=lambda g: generator("split", g[0]).random())
    largest = max(groups, key=len)
    return [*(group for group in groups if group is not largest), largest]

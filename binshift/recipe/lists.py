"""Audio as the lists in data/ describe it, effects included."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from binshift.core.arrays import Floats
from binshift.errors import BinshiftError
from binshift.formats.datadir import (
    DataDir,
    cut_utterance,
    read_datadir,
    read_entry,
    write_datadir,
)
from binshift.formats.table import read_table, read_unique_rows, write_table
from binshift.recipe.corpora.ownership import SPLICED, needs_splicing, writing_lists
from binshift.training.simulation.effects import Effects, apply_effects, parse_effects
from binshift.training.simulation.sounds import Sounds


class _Decoded(Mapping[str, Floats]):
    """A wav.scp's audio, decoded when first asked for."""

    def __init__(self, path: Path) -> None:
        self._entries = dict(sorted(read_table(path).items())) if path.exists() else {}
        self._samples: dict[str, Floats] = {}
        self._held = 0

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __getitem__(self, key: str) -> Floats:
        if key not in self._samples:
            while self._held > 100e6:  # a noise corpus may be days long
                self._held -= len(self._samples.pop(next(iter(self._samples))))
            self._samples[key] = read_entry(self._entries[key])
            self._held += len(self._samples[key])
        return self._samples[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


@cache
def read_sounds(data: Path) -> Sounds:
    return Sounds(*(_Decoded(data / name / "wav.scp") for name in ("noise", "music", "rooms")))


def read_effects(folder: Path) -> dict[str, Effects]:
    path, effects, parse = folder / "utt2effects", {}, cache(parse_effects)
    for line, utterance, text in read_unique_rows(path) if path.exists() else ():
        try:
            effects[utterance] = parse(text)
        except ValueError as error:
            raise BinshiftError(f"{path}:{line}: {error}") from None
    return effects


def write_derived(
    folder: Path, datadir: DataDir, effects: Mapping[str, Effects] | None = None
) -> None:
    """Write lists that are made from the corpus's, unless the user has put their own there."""
    if not needs_splicing(folder):
        print(f"{folder} holds your own lists; using them as they are")
        return
    with writing_lists(folder, SPLICED):
        if effects is not None:
            write_table(folder / "utt2effects", effects)
        write_datadir(folder, datadir)


def by_source(datadir: DataDir) -> dict[str, list[str]]:
    """The utterances, by the entry of wav.scp they come from, so that each is decoded once."""
    groups: dict[str, list[str]] = {}
    for utterance in datadir.utt2spk:
        recording = datadir.segments[utterance].recording if datadir.segments else utterance
        groups.setdefault(datadir.wav[recording], []).append(utterance)
    return groups


class UtteranceReader:
    """Reads a data directory's utterances and applies its utt2effects."""

    def __init__(self, folder: Path) -> None:
        self.datadir = read_datadir(folder)
        self._effects = read_effects(folder)
        self._sounds = read_sounds(folder.parent)

    def read(self, group: Sequence[str], source: Floats) -> Iterator[tuple[str, Floats]]:
        """The samples of one group of `by_source`, given those of its entry."""
        for utterance in group:
            samples = cut_utterance(self.datadir, utterance, source)
            effects = self._effects.get(utterance, Effects())
            yield utterance, apply_effects(samples, effects, self._sounds, utterance)

"""Audio as the lists in data/ describe it, effects included."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from binshift.core.arrays import Floats
from binshift.errors import BinshiftError
from binshift.formats.datadir import DataDir, read_datadir, read_entry, read_utterance
from binshift.formats.table import read_table, read_unique_rows
from binshift.training.simulation.effects import Effects, apply_effects, parse_effects
from binshift.training.simulation.sounds import Sounds


class _Decoded(Mapping[str, Floats]):
    """A wav.scp's audio, decoded when first asked for."""

    def __init__(self, path: Path) -> None:
        self._entries = dict(sorted(read_table(path).items())) if path.exists() else {}
        self._samples: dict[str, Floats] = {}

    def __getitem__(self, key: str) -> Floats:
        if key not in self._samples:
            if sum(map(len, self._samples.values())) > 100e6:  # a noise corpus may be days long
                self._samples.clear()
            self._samples[key] = read_entry(self._entries[key])
        return self._samples[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def read_sounds(data: Path) -> Sounds:
    return Sounds(*(_Decoded(data / name / "wav.scp") for name in ("noise", "music", "rooms")))


def read_effects(folder: Path) -> dict[str, Effects]:
    path, effects = folder / "utt2effects", {}
    for line, utterance, text in read_unique_rows(path) if path.exists() else ():
        try:
            effects[utterance] = parse_effects(text)
        except ValueError as error:
            raise BinshiftError(f"{path}:{line}: {error}") from None
    return effects


def by_source(datadir: DataDir) -> list[list[str]]:
    """The utterances, grouped by the audio they come from, so that each is decoded once."""
    groups: dict[str, list[str]] = {}
    for utterance in datadir.utt2spk:
        recording = datadir.segments[utterance].recording if datadir.segments else utterance
        groups.setdefault(datadir.wav[recording], []).append(utterance)
    return list(groups.values())


class UtteranceReader:
    """Reads a data directory's utterances and applies its utt2effects."""

    def __init__(self, folder: Path) -> None:
        self.datadir = read_datadir(folder)
        self._effects = read_effects(folder)
        self._sounds = read_sounds(folder.parent)

    def read(self, group: Sequence[str]) -> Iterator[tuple[str, Floats]]:
        """The samples of one group of `by_source`."""
        samples = None
        for utterance in group:
            if samples is None or self.datadir.segments:
                samples = read_utterance(self.datadir, utterance)
            effects = self._effects.get(utterance, Effects())
            yield utterance, apply_effects(samples, effects, self._sounds, utterance)

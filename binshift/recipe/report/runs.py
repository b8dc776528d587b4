"""The systems' turns under EXP/diarization, each scored against its set's reference."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.rttm import read_rttm
from binshift.formats.table import read_table
from binshift.recipe.regions import Regions, scored_regions
from binshift.recipe.sets import PREFIX, role
from binshift.scoring.evaluation import Score, evaluate, pool
from binshift.turns import Turns

COLLAR = 0.25
OWN_SYSTEMS = ("default", "count_given", "accurate")
_SET_ORDER = ("conv_test", "conv_real")


@dataclass(frozen=True)
class Run:
    """One system's output on one set of conversations."""

    system: str
    folder: Path  # the set's data directory
    references: dict[str, Turns]
    groups: dict[str, str]
    uem: dict[str, Regions]
    outputs: dict[str, Turns]
    variant_files: Path  # a folder, if the system ran with variants

    @property
    def set_name(self) -> str:
        return self.folder.name.removeprefix(PREFIX)

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {
            name: evaluate(reference, self.outputs.get(name, []), COLLAR, uem=self.uem.get(name))
            for name, reference in self.references.items()
        }

    def conditions(self) -> dict[str, list[str]]:
        """The recordings of each condition if there are several, then all of them."""
        members: dict[str, list[str]] = {group: [] for group in sorted(set(self.groups.values()))}
        for name, group in self.groups.items():
            members[group].append(name)
        return (members if len(members) > 1 else {}) | {"all": list(self.references)}

    def total(self, names: list[str] | None = None) -> Score:
        return pool(self.scores[name] for name in names or self.scores)

    def variants(self, prefix: str) -> dict[str, Run]:
        """By the rest of their names."""
        return {
            path.name.removeprefix(prefix): replace(self, outputs=read_rttm(path))
            for path in sorted(self.variant_files.glob(f"{prefix}*"))
        }


def read_runs(data: Path, exp: Path) -> Iterator[Run]:
    """The recipe's systems come first, and within a system the sets that weren't tuned on."""
    folders = [path for path in (exp / "diarization").glob("[!.]*") if path.is_dir()]
    for system in sorted(folders, key=_system_rank):
        outputs = _outputs(system, data)
        for folder in sorted(outputs, key=_set_rank):
            if (folder / "rttm").exists():  # a set without a reference can't be scored
                recordings, truth = read_table(folder / "wav.scp"), read_rttm(folder / "rttm")
                groups = read_table(path) if (path := folder / "reco2group").exists() else {}
                yield Run(
                    system.name,
                    folder,
                    {name: truth.get(name, Turns()) for name in recordings},
                    {name: groups[name] for name in recordings if name in groups},
                    scored_regions(folder),
                    outputs[folder],
                    system / folder.name / "variants",
                )


def _outputs(system: Path, data: Path) -> dict[Path, dict[str, Turns]]:
    """By data directory. An RTTM outside a SET folder finds its set by its recordings' names."""
    listed: dict[Path, dict[str, str]] = {}
    outputs: dict[Path, dict[str, Turns]] = {}
    for path in sorted([*system.rglob("rttm"), *system.rglob("[!.]*.[rR][tT][tT][mM]")]):
        first = path.relative_to(system).parts[0]
        named = [f for f in (data / first, data / f"{PREFIX}{first}") if (f / "rttm").exists()]
        if not path.is_file() or (not named and (system / first / "subsegments").exists()):
            continue  # the latter is ours, of a set without a reference in this data folder
        if not named and first.startswith(PREFIX) and (system / first).is_dir():
            continue
        candidates = named[:1] or sorted(wav.parent for wav in data.glob(f"{PREFIX}*/wav.scp"))
        for folder in candidates:
            if folder not in listed:
                listed[folder] = read_table(folder / "wav.scp")
        for folder in named[:1]:
            outputs.setdefault(folder, {})
        for name, turns in read_rttm(path).items():
            homes = [folder for folder in candidates if name in listed[folder]]
            if not homes:
                where = f"{named[0] / 'wav.scp'}" if named else f"any set in {data}"
                remedy = "rename it, or for the recipe's own turns run stage 9 again"
                raise BinshiftError(f"{path}: {name} is not in {where}; {remedy}")
            if len(homes) > 1:
                remedy = f"move the file into {system / homes[0].name} or {system / homes[1].name}"
                raise BinshiftError(f"{path}: two sets have a recording called {name}; {remedy}")
            if outputs.setdefault(homes[0], {}).setdefault(name, turns) != turns:
                raise BinshiftError(f"{path}: another RTTM in {system} gives {name} other turns")
    return outputs


def _system_rank(system: Path) -> tuple[int, bool, str]:
    is_outside = not any(system.glob("*/subsegments"))
    return [*OWN_SYSTEMS, system.name].index(system.name), is_outside, system.name


def _set_rank(folder: Path) -> tuple[bool, int, str]:
    return role(folder) != "report", [*_SET_ORDER, folder.name].index(folder.name), folder.name

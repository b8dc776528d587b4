"""Which stages of a run have finished, and whether their results still hold.

A stage's stamp is written when it ends. It names that run of the stage, the runs of the stages
that it built on, the settings and lists that it read, and the files that it left.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.recipe import outputs, provenance, sets
from binshift.recipe.corpora import ownership
from binshift.recipe.outputs import STAMPS
from binshift.recipe.settings import conf_options

LISTING_STAGE = 0  # answers for the lists of the corpus
FEATURE_STAGE = 2  # reads every list, and is the last to write in the data folder


@dataclass
class Stamp:
    name: str
    run: str
    started: float
    after: dict[str, str]  # stage -> run
    settings: dict[str, str]  # conf name -> digest
    lists: dict[str, str] = field(default_factory=dict)  # data directory -> digest
    files: dict[str, list[str]] = field(default_factory=dict)  # under "data" and "exp"
    commit: str = ""
    changed: list[str] = field(default_factory=list)  # settings that differ from the commit's


@dataclass(frozen=True)
class Stages:
    data: Path
    exp: Path
    corpus: str = ""

    def begin(self, stage: int, name: str, after: Sequence[int], confs: Sequence[str]) -> None:
        """Refuse to start on missing or stale results; otherwise mark the stage as unfinished."""
        if problems := self._problems(after):
            first = min(problems)
            raise BinshiftError(
                f"stage {stage} needs stage {first}, {problems[first]};"
                f" run again with --stage {first}"
            )
        runs = {str(earlier): stamp.run for earlier in after if (stamp := self._read(earlier))}
        settings = {conf: _settings_digest(conf) for conf in confs}
        stamp = Stamp(name, os.urandom(8).hex(), time.time(), runs, settings)
        stamp.commit, stamp.changed = provenance.commit(), provenance.changed_settings(confs)
        if stage == FEATURE_STAGE:
            stamp.lists = _list_digests([wav.parent for wav in self.data.glob("*/wav.scp")])
        self._path(stage, "done").unlink(missing_ok=True)
        if stage <= FEATURE_STAGE:  # tells other experiments that the data changed under them
            write_text(self._data_run_path(stage), stamp.run)
        self._write(stage, "started", stamp)

    def finish(self, stage: int) -> None:
        stamp = self._read(stage, "started")
        if stamp is None:
            raise BinshiftError(f"{self.exp / STAMPS}: was removed while stage {stage} ran")
        if stage == LISTING_STAGE:
            stamp.lists = _list_digests(ownership.given_folders(self.data))
        since = self._path(stage, "started").stat().st_mtime_ns  # by the file server's clock
        stamp.files = {"exp": sorted(_results_since(self.exp, since))}
        if stage <= FEATURE_STAGE:
            stamp.files["data"] = sorted(_results_since(self.data, since))
        outputs.record(self.exp, stamp.files["exp"])  # in case a step left them unclaimed
        self._record_time(stage, stamp)
        self._write(stage, "done", stamp)
        self._path(stage, "started").unlink()

    def finished(self) -> list[Stamp]:
        numbers = sorted(int(path.stem) for path in (self.exp / STAMPS).glob("*.done"))
        return [stamp for number in numbers if (stamp := self._read(number))]

    def _problems(self, stages: Sequence[int]) -> dict[int, str]:
        """What is wrong with these stages and with all that they were built on."""
        problems, waiting = {}, set(stages)
        while waiting:
            waiting.remove(stage := max(waiting))
            stamp = self._read(stage)
            if stamp is None:
                started = self._path(stage, "started").exists()
                problems[stage] = f"which {'did not finish' if started else 'has not run'}"
                # It can't say what it builds on, so point to the first stage that hasn't run.
                waiting.update(n for n in range(stage) if self._read(n) is None)
                continue
            if change := next(self._changes(stage, stamp), None):
                problems[stage] = f"which is out of date: {change}"
            waiting.update(map(int, stamp.after))
        return problems

    def _changes(self, stage: int, stamp: Stamp) -> Iterator[str]:
        for earlier, run in stamp.after.items():
            if (current := self._read(int(earlier))) is None or current.run != run:
                yield f"stage {earlier} has run again since"
        for conf, digest in stamp.settings.items():
            if _settings_digest(conf) != digest:
                yield f"the settings in {conf.partition('/')[0]}.conf have changed"
        data_run = self._data_run_path(stage)
        if stage <= FEATURE_STAGE and not (data_run.exists() and data_run.read_text() == stamp.run):
            yield f"{self.data} is not the data that it ran on, or another run has rewritten it"
        lists = _list_digests([self.data / name for name in stamp.lists])
        if stage == LISTING_STAGE:
            given = ownership.given_folders(self.data)  # a new set to report on changes no result
            lists |= _list_digests([folder for folder in given if not sets.is_report_set(folder)])
            origin = ownership.origin(self.data / "train")
            if self.corpus and origin not in (None, ownership.corpus_origin(self.corpus)):
                yield f"it listed {origin}, not {self.corpus}"
        for name in sorted(lists.keys() | stamp.lists.keys()):
            if lists.get(name) != stamp.lists.get(name):
                yield f"the lists in {self.data / name} have changed"
        for root, names in stamp.files.items():
            folder = self.data if root == "data" else self.exp
            yield from (
                f"{folder / name} is gone" for name in names if not (folder / name).exists()
            )

    def _record_time(self, stage: int, stamp: Stamp) -> None:
        path = self.exp / "results" / "stages.tsv"
        lines = path.read_text().splitlines()[1:] if path.exists() else []
        rows = {line.partition("\t")[0]: line for line in lines}
        rows[str(stage)] = f"{stage}\t{stamp.name}\t{time.time() - stamp.started:.1f}"
        write_text(path, "\n".join(["stage\tname\tseconds", *rows.values(), ""]))

    def _path(self, stage: int, state: str) -> Path:
        return self.exp / STAMPS / f"{stage}.{state}"

    def _data_run_path(self, stage: int) -> Path:
        return self.data / STAMPS / f"{stage}.run"

    def _read(self, stage: int, state: str = "done") -> Stamp | None:
        try:
            return Stamp(**json.loads(self._path(stage, state).read_bytes()))
        except FileNotFoundError, ValueError, TypeError:
            return None

    def _write(self, stage: int, state: str, stamp: Stamp) -> None:
        write_text(self._path(stage, state), json.dumps(asdict(stamp), indent=1) + "\n")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _settings_digest(conf: str) -> str:
    """Of the values alone, since a new comment changes no result. FILE/OPTION takes just that."""
    name, _, only = conf.partition("/")
    options = conf_options(name).items()
    return _digest({key: option.text for key, option in options if only in ("", key)})


def _list_digests(folders: Sequence[Path]) -> dict[str, str]:
    return {folder.name: _digest(ownership.checksums(folder)) for folder in folders}


def _results_since(root: Path, since_ns: int) -> Iterator[str]:
    """The new files in root's folders."""
    for path in outputs.files_under(root):
        if path.parent != root and path.lstat().st_mtime_ns >= since_ns:
            yield str(path.relative_to(root))

"""The recipe replaces or deletes only files that it wrote, and that no one has changed since.

A step claims its paths before it starts, and releases them when it ends. Each data and experiment
folder keeps a ledger of what was written there, by the path as the step spelled it, so a file that
is reached through a link is judged like any other.
"""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.ownership import file_digest

STAMPS = ".stages"
_LARGEST_HASHED = 32 << 20  # bytes; a larger file is an archive, known by its size


def check(paths: Iterable[Path]) -> None:
    """Refuse if any file at or under these paths is not the recipe's."""
    for path in paths if os.environ.get("BINSHIFT_OVERWRITE") != "true" else ():
        ledger = _Ledger.read(_root(path))
        if file := next((file for file in files_under(path) if not ledger.owns(file)), None):
            cause = "has changed since the recipe wrote it"
            if ledger.key(file) not in ledger.written:
                cause = "was not written by the recipe"
            raise BinshiftError(
                f"{file}: {cause}, and would be lost; move it, use another --data or --exp,"
                " or give --overwrite true"
            )


def claim(paths: list[Path]) -> None:
    """After `check`, what appears under these paths is the recipe's, even if it is killed."""
    check(paths)
    for path in _not_held(paths):
        with _editing(_root(path)) as (ledger, now):
            ledger.release(path)
            ledger.claimed[ledger.key(path)] = now


def release(paths: Iterable[Path]) -> None:
    for path in _not_held(paths):
        with _editing(_root(path)) as (ledger, _):
            ledger.release(path)


@contextmanager
def writing(*paths: Path) -> Iterator[None]:
    """For a script that users run by itself."""
    claim(list(paths))
    try:
        yield
    finally:
        release(paths)


def record(root: Path, names: Iterable[str]) -> None:
    """Take these files for the recipe's, and forget those that are gone."""
    with _editing(root.absolute()) as (ledger, _):
        ledger.written = {k: v for k, v in ledger.written.items() if (root / k).exists()}
        ledger.written |= {name: _fingerprint(root / name) for name in names}


def files_under(path: Path) -> Iterator[Path]:
    """Without logs, the stages' times, downloads and what is hidden."""
    if not path.is_dir() and os.path.lexists(path):
        yield path
    for parent, folders, names in os.walk(path, followlinks=True):
        folders[:] = [f for f in folders if f[0] != "." and f not in ("log", "q", "downloads")]
        for name in sorted(names):
            if name[0] != "." and name != "stages.tsv" and not name.endswith(".log"):
                yield Path(parent, name)


@dataclass
class _Ledger:
    root: Path
    written: dict[str, str] = field(default_factory=dict)  # file -> fingerprint
    claimed: dict[str, int] = field(default_factory=dict)  # path -> since when, in nanoseconds

    @classmethod
    def read(cls, root: Path) -> _Ledger:
        try:
            return cls(root, **json.loads((root / STAMPS / "written.json").read_bytes()))
        except FileNotFoundError, ValueError, TypeError:
            return cls(root)

    def key(self, path: Path) -> str:
        return str(path.absolute().relative_to(self.root))

    def owns(self, file: Path) -> bool:
        if file.is_symlink():
            return False
        key = self.key(file)
        claims = (self.claimed.get(str(path)) for path in (key, *Path(key).parents))
        if any(since is not None and file.stat().st_ctime_ns >= since for since in claims):
            return True
        return key in self.written and self.written[key] == _fingerprint(file)

    def release(self, path: Path) -> None:
        if (since := self.claimed.pop(self.key(path), None)) is not None:
            new = (file for file in files_under(path) if file.lstat().st_ctime_ns >= since)
            self.written |= {self.key(file): _fingerprint(file) for file in new}


def _not_held(paths: Iterable[Path]) -> list[Path]:
    """A claim of the script that called this one outlasts it."""
    held = {Path(line).absolute() for line in os.environ.get("BINSHIFT_CLAIMED", "").splitlines()}
    return [path for path in paths if path.absolute() not in held]


def _root(path: Path) -> Path:
    """The nearest folder above the path that has a ledger; failing that, the one it is in."""
    parents = path.absolute().parents
    return next((folder for folder in parents if (folder / STAMPS).is_dir()), parents[0])


@contextmanager
def _editing(root: Path) -> Iterator[tuple[_Ledger, int]]:
    """The ledger, and the time by the file server's clock. Steps may run side by side."""
    (root / STAMPS).mkdir(parents=True, exist_ok=True)
    with (root / STAMPS / "written.lock").open("w") as lock:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(lock, fcntl.LOCK_EX)
        os.utime(lock.name)
        ledger = _Ledger.read(root)
        yield ledger, os.fstat(lock.fileno()).st_ctime_ns
        state = {"written": ledger.written, "claimed": ledger.claimed}
        write_text(root / STAMPS / "written.json", json.dumps(state, indent=0) + "\n")


def _fingerprint(file: Path) -> str:
    if (size := file.lstat().st_size) > _LARGEST_HASHED or file.is_symlink():
        return str(size)
    return f"{size} {file_digest(file)[:16]}"

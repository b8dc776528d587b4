"""Tells the files that binshift wrote, which it may replace, from the user's.

A folder of results has a hidden folder with one small record for each: the result's SHA-256, and
a key that stands for all it was made from. No record is shared, so the cost of a result doesn't
grow with the batch, and several processes can write to one folder.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from binshift.errors import BinshiftError
from binshift.formats.atomic import atomic_path, write_text

RECORDS = ".binshift"


def check_replaceable(paths: Iterable[Path], option: str = "--overwrite") -> None:
    """Refuse if any of the files is there and isn't as binshift left it."""
    theirs = [p for p in paths if (p.is_symlink() or p.is_file()) and recorded_key(p) is None]
    if theirs:
        path, more = theirs[0], len(theirs) - 1
        cause = "was edited since binshift wrote it" if _versions(path) else "is not binshift's"
        others = f" (like {more:,} more of the files to write)" * (more > 0)
        raise BinshiftError(f"{path}: {cause}{others}; write elsewhere, or replace with {option}")


def recorded_key(path: Path) -> str | None:
    """The key that a file was written with. None if it is missing, edited, or someone else's."""
    if path.is_symlink() or not path.is_file() or not (versions := _versions(path)):
        return None
    return versions.get(file_digest(path))


@contextmanager
def owned_path(path: Path, key: str = "", overwrite: bool = False) -> Iterator[Path]:
    """Like `atomic_path`, and the file is recorded as binshift's."""
    if path.exists() and not path.is_file():
        raise BinshiftError(f"{path}: is a folder or a device, where a file should go")
    with atomic_path(path) as temporary:
        yield temporary
        if not overwrite:
            check_replaceable([path])  # It may have been edited during a long batch.
        # The record goes first and keeps the version in place, so that a kill disowns neither.
        kept = {} if (old_key := recorded_key(path)) is None else {file_digest(path): old_key}
        remember(path, "versions", kept | {file_digest(temporary): key})


def remember(path: Path, topic: str, content: dict[str, Any]) -> None:
    write_text(_record(path, topic), json.dumps(content))


def recall(path: Path, topic: str) -> dict[str, Any]:
    """What was remembered of a path. A lost or damaged record is an empty one."""
    with suppress(OSError, ValueError):
        if isinstance(content := json.loads(_record(path, topic).read_bytes()), dict):
            return content
    return {}


def make_key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_stamp(path: str | Path | None) -> str:
    """Changes whenever the file does, without reading it. For a pipe it is never the same twice."""
    if path is None or not (file := Path(path)).is_file():
        return os.urandom(16).hex()
    status = file.stat()  # Copying tools can set the time of modification, but not that of change.
    return make_key(str(file.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _versions(path: Path) -> dict[str, str]:
    return recall(path, "versions")


def _record(path: Path, topic: str) -> Path:
    """Named by a hash, since the path's own name may be as long as a name can be."""
    return path.parent / RECORDS / f"{make_key(path.name)[:32]}.{topic}"

"""Find audio files, and give each a name of its own."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.audio import AUDIO_SUFFIXES

# RTTM splits fields at white space; scorers take these marks for comments and missing values.
UNFIT_FOR_RTTM = re.compile(r"[\s;#<>\x00-\x1f\x7f\ud800-\udfff]+")
LONGEST_ID_BYTES = 230  # leaves room for a number and a suffix in a file's name


def find_audio(inputs: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Files as given, and the audio under folders in sorted order; each of them once."""
    found: list[str] = []
    for name in (os.fspath(path) for path in inputs):
        if name == "-" or not name or not Path(name).is_dir():
            found.append(name)
        elif inside := sorted(_audio_under(name)):
            found += inside
        else:
            raise BinshiftError(f"{name}: no audio files in this folder")
    return list(dict.fromkeys(found))


def recording_ids(paths: Sequence[str | os.PathLike[str]]) -> list[str]:
    """An id for each path, valid in RTTM and as a file's name, and unlike the others in any case.

    It is the name without its suffix. Namesakes get the folders and suffixes that tell them apart.
    """
    files = [
        Path("stdin" if path == "-" else os.path.normpath(Path(path).absolute())) for path in paths
    ]
    ids = [_clean(file.stem) for file in files]
    namesakes = defaultdict(list)
    for index, name in enumerate(ids):
        namesakes[name.casefold()].append(index)
    taken = {name for name, group in namesakes.items() if len(group) == 1}
    for group in (group for group in namesakes.values() if len(group) > 1):
        folders = [files[index].parent.parts for index in group]
        in_folder = Counter(folders)
        shared = len(Path(os.path.commonpath([files[index].parent for index in group])).parts)
        for index, folder in zip(group, folders, strict=True):
            name = files[index].name if in_folder[folder] > 1 else files[index].stem
            wanted = ids[index] = _clean("_".join([*folder[shared:], name]))
            number = 1
            while ids[index].casefold() in taken:
                number += 1
                ids[index] = f"{wanted}_{number}"
            taken.add(ids[index].casefold())
    return ids


def _clean(name: str) -> str:
    name = UNFIT_FOR_RTTM.sub("_", unicodedata.normalize("NFC", name).replace("/", ""))
    return name.encode()[:LONGEST_ID_BYTES].decode(errors="ignore") or "_"


def _audio_under(top: str) -> Iterable[str]:
    def fail(error: OSError) -> None:
        raise error

    seen = set()
    for folder, inner, names in os.walk(top, onerror=fail, followlinks=True):
        real = Path(folder).resolve()
        inner[:] = [] if real in seen else sorted(name for name in inner if name[0] != ".")
        for name in [] if real in seen else names:
            if name[0] != "." and Path(name).suffix.lower() in AUDIO_SUFFIXES:
                yield str(Path(folder, name))
        seen.add(real)

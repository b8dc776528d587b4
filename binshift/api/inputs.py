"""What users give as audio: files, folders, lists, data directories, and objects in memory."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from binshift.errors import BinshiftError, as_binshift_error
from binshift.formats.audio import Audio
from binshift.formats.audio_names import find_audio, recording_ids
from binshift.formats.table import read_unique_rows
from binshift.formats.text import read_lines

PathName = str | os.PathLike[str]
AnyAudio = Audio | bytes | Mapping[str, Any] | ArrayLike
LIST_SUFFIXES = (".txt", ".list", ".lst")


@dataclass(frozen=True)
class Source:
    """One recording, which can be opened more than once unless it is a pipe."""

    name: str  # its id
    audio: Audio = field(compare=False)
    rate: int | None = None
    is_command: bool = False  # `audio` is a line of wav.scp that ends in |

    def __str__(self) -> str:
        return self.path or self.name

    @property
    def path(self) -> str | None:
        is_path = isinstance(self.audio, str) and self.audio != "-" and not self.is_command
        return str(self.audio) if is_path else None

    def open(self) -> Audio:
        if self.is_command:
            from binshift.formats.datadir import open_entry

            return open_entry(str(self.audio))
        return self.audio


def as_audio(audio: Any, sample_rate: Any = None) -> tuple[Audio, int | None]:
    """A path, a binary file, or an array with its rate, from all that the library takes."""
    if isinstance(audio, Mapping) and "waveform" in audio:  # pyannote's
        stated = audio.get("sample_rate", sample_rate)
        if sample_rate is not None and sample_rate != stated:
            raise BinshiftError(f"two sample rates were given: {stated} and {sample_rate}")
        audio, sample_rate = audio["waveform"], stated
    elif isinstance(audio, Mapping) and "audio" in audio:
        audio = audio["audio"]
    if sample_rate is not None and not (isinstance(sample_rate, Real) and sample_rate % 1 == 0):
        raise BinshiftError(f"a sample rate is a whole number of Hz, not {sample_rate!r}")
    rate = None if sample_rate is None else round(float(sample_rate))

    if isinstance(audio, str | os.PathLike):
        return os.fsdecode(audio), rate
    if isinstance(audio, bytes | bytearray | memoryview):
        return io.BytesIO(audio), rate
    if isinstance(audio, io.TextIOBase) or getattr(audio, "closed", False):
        raise BinshiftError('a file object must be open, in binary mode: open(path, "rb")')
    if hasattr(audio, "read"):
        return audio, rate
    samples = _as_array(audio)
    if rate is None:  # A guessed rate would give turns that look right and are wrong.
        raise BinshiftError("samples need their rate, for instance sample_rate=16000")
    return samples, rate


def as_source(audio: Any, sample_rate: Any = None, reread: bool = False) -> Source:
    """With `reread`, a file object is copied into memory."""
    name = audio.get("uri") if isinstance(audio, Mapping) else None
    audio, rate = as_audio(audio, sample_rate)
    path = audio if isinstance(audio, str) else getattr(audio, "name", None)
    if reread and hasattr(audio, "read"):
        audio = io.BytesIO(audio.read())
    return Source(
        name or recording_ids([path if isinstance(path, str) else "audio"])[0], audio, rate
    )


@as_binshift_error()
def find_sources(inputs: PathName | Iterable[PathName], avoid: Sequence[Path] = ()) -> list[Source]:
    """The recordings in files, folders, lists of files, and wav.scp files or their directories.

    The search of a folder leaves out its subfolders in `avoid`, where binshift itself puts audio.
    """
    found: list[tuple[str | None, str]] = []  # an id, if wav.scp gives one, and the audio
    for name in as_names(inputs):
        path = Path(name)
        if name and (path / "wav.scp").is_file():
            found += _read_wav_scp(path / "wav.scp")
        elif path.suffix.lower() == ".scp":
            found += _read_wav_scp(path)
        else:
            is_list = path.suffix.lower() in LIST_SUFFIXES and not path.is_dir()
            found += (
                (None, one) for one in _search(_read_list(path) if is_list else [name], avoid)
            )
    found = list(dict.fromkeys(found))
    ids = iter(recording_ids([audio for key, audio in found if key is None]))
    sources: dict[str, Source] = {}
    for key, audio in found:
        source = Source(key or next(ids), audio, is_command=bool(key) and audio.endswith("|"))
        if (other := sources.setdefault(source.name, source)) is not source:
            raise BinshiftError(f"{source}: its id, {source.name}, is also that of {other}")
    return list(sources.values())


def as_names(inputs: PathName | Iterable[PathName]) -> list[str]:
    """One path or several, as strings."""
    paths = [inputs] if isinstance(inputs, str) or not isinstance(inputs, Iterable) else [*inputs]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise BinshiftError("the inputs are paths: of files, folders, lists or data directories")
    return list(map(os.fsdecode, paths))


def as_path(path: PathName) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise BinshiftError(f"expected a path, not {type(path).__name__}")
    return Path(path)


def check_rereadable(sources: Iterable[Source], option: str) -> None:
    for source in sources:
        path = Path(source.path or "")
        is_stdin = isinstance(source.audio, str) and source.audio == "-"
        if is_stdin or path.is_fifo() or path.is_char_device():
            raise BinshiftError(f"{source}: {option} reads the audio twice, so it can't be a pipe")


def _as_array(audio: Any) -> np.ndarray:
    if hasattr(audio, "detach"):  # a torch tensor, on any device; numpy lacks its bfloat16
        audio = audio.detach().cpu()
        audio = audio.float() if audio.is_floating_point() else audio
    if not hasattr(audio, "__array__"):
        raise BinshiftError(
            "audio is a path, a binary file, a file's bytes, an array or tensor of samples, or "
            f'{{"waveform": ..., "sample_rate": ...}}, not {type(audio).__name__}'
        )
    return np.asarray(audio)


def _search(names: list[str], avoid: Sequence[Path]) -> list[str]:
    paths = []
    for name in names:
        top = Path(name).resolve() if avoid else None
        inner = [folder.resolve() for folder in avoid if top in folder.resolve().parents]
        paths += [
            path
            for path in find_audio([name])
            if not any(Path(path).resolve().is_relative_to(folder) for folder in inner)
        ]
    return paths


def _read_list(path: Path) -> list[str]:
    """A path on each line, perhaps in the quotes that a file manager's "copy as path" adds."""
    lines = [line.strip('"') for _, line in read_lines(path) if not line.startswith("#")]
    if not any(map(os.path.exists, lines)):
        raise BinshiftError(
            f"{path}: lists no file that exists; expected a path on each line, as seen from here"
        )
    return lines


def _read_wav_scp(path: Path) -> list[tuple[str, str]]:
    rows = list(read_unique_rows(path))
    if not rows:
        raise BinshiftError(f"{path}: lists no recording")
    for line, _, entry in rows:
        if entry.rstrip("|") in ("", "-"):
            raise BinshiftError(
                f"{path}:{line}: expected a recording, then its file or a command that ends in |"
            )
    return [(name, entry) for _, name, entry in rows]

"""A folder of voices: NAME.EXT or NAME/ with clips, for each person."""

import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from binshift.core.arrays import FRAME_RATE, SAMPLE_RATE, Floats, Spans
from binshift.errors import BinshiftError
from binshift.formats.audio import write_flac
from binshift.formats.audio_names import find_audio

_FADE = SAMPLE_RATE // 100
_PEAK = 0.9


def list_voices(folder: Path) -> list[tuple[str, Path]]:
    """Each clip with its person's name."""
    try:
        paths = find_audio([f"{folder}/"])
    except BinshiftError:  # there are none
        return []
    clips = []
    for path in map(Path, paths):
        first, *inner = path.relative_to(folder).parts
        name = " ".join(unicodedata.normalize("NFC", first if inner else path.stem).split())
        if not name or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise BinshiftError(f"{str(path)!r}: can't be a person's name; rename it")
        clips.append((name, path))
    return clips


def read_excerpts(blocks: Iterable[Floats], spans: Spans) -> list[Floats]:
    """The samples of spans that are in order, with those that touch as one."""
    edges, repeats = np.unique(spans * (SAMPLE_RATE // FRAME_RATE), return_counts=True)
    ranges = edges[repeats == 1].reshape(-1, 2)
    excerpts, at = [np.zeros(0, np.float32) for _ in ranges], 0
    for block in blocks:
        for number, (start, end) in enumerate((ranges - at).clip(0, len(block))):
            if start < end:
                excerpts[number] = np.append(excerpts[number], block[start:end])
        if (at := at + len(block)) >= edges[-1]:
            break
    return excerpts


def join_excerpts(excerpts: Sequence[Floats]) -> Floats:
    """One after another without clicks, at a level that 16 bits hold well."""
    faded = [
        samples * np.minimum(1, np.minimum(ramp, ramp[::-1]))
        for samples in excerpts
        for ramp in [np.arange(len(samples), dtype=np.float32) / _FADE]
    ]
    joined = np.concatenate(faded)
    return joined * (_PEAK / (np.abs(joined).max(initial=0) or 1))


def write_voice(folder: Path, name: str, samples: Floats) -> Path:
    """Write NAME.flac, unless there is such a file."""
    path = folder / f"{name}.flac"
    if path.name != f"{name}.flac" or name.startswith("."):
        raise BinshiftError(f"{folder}: the speaker {name!r} can't be a file's name")
    if path.exists():
        raise BinshiftError(f"{path}: is there already, and a sample is never written over")
    write_flac(path, samples)
    return path

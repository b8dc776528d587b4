"""Kaldi data directories: which audio there is, and who speaks in it."""

import io
import math
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from binshift.core.arrays import SAMPLE_RATE, Floats
from binshift.errors import BinshiftError
from binshift.formats.audio import read_audio
from binshift.formats.audio_decoders.choose import open_audio
from binshift.formats.datadir_files import COMPUTED_FILES
from binshift.formats.table import read_table as read_table
from binshift.formats.table import read_unique_rows
from binshift.formats.table import write_table as write_table

TO_THE_END = -1.0
MAX_OVERSHOOT_SECONDS = 0.5  # as Kaldi's extract-segments allows


class Segment(NamedTuple):
    """Seconds in a recording. An end of -1 is the recording's end."""

    recording: str
    start: float
    end: float

    def __str__(self) -> str:
        start, end = (f"{time:.7f}".rstrip("0").rstrip(".") for time in (self.start, self.end))
        return f"{self.recording} {start} {end}"


@dataclass(frozen=True)
class DataDir:
    """Without segments, each recording is one utterance of the same name."""

    wav: dict[str, str]
    utt2spk: dict[str, str]
    segments: dict[str, Segment] | None = None
    reco2num_spk: dict[str, int] = field(default_factory=dict)
    reco2group: dict[str, str] = field(default_factory=dict)
    _decoded: dict[str, Floats] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def spk2utt(self) -> dict[str, list[str]]:
        return utterances_by_speaker(self.utt2spk)


def utterances_by_speaker(utt2spk: Mapping[str, str]) -> dict[str, list[str]]:
    spk2utt: dict[str, list[str]] = {}
    for utterance in sorted(utt2spk):
        spk2utt.setdefault(utt2spk[utterance], []).append(utterance)
    return dict(sorted(spk2utt.items()))


def parse_entry(text: str) -> str:
    if not text.rstrip("|"):
        raise ValueError("expected a recording, then its file or a command that ends in |")
    return text


def parse_word(text: str) -> str:
    if len(text.split()) != 1:
        raise ValueError("expected two words with blanks between them")
    return text


def parse_count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise ValueError("expected a recording, then a number of speakers from 1 up")
    return int(text)


def parse_segment(text: str) -> Segment:
    try:
        recording, start, end = text.split()
        segment = Segment(recording, float(start), float(end))
    except ValueError:
        raise ValueError("expected utterance, recording, start, end, as in: a b 0.5 2.25") from None
    last = math.inf if segment.end == TO_THE_END else segment.end
    if not 0 <= segment.start < last or max(segment.start, segment.end) > 1e9:
        raise ValueError("expected seconds with 0 <= start < end, or an end of -1")
    return segment


PARSERS: dict[str, Callable[[str], object]] = {
    "wav.scp": parse_entry,
    "segments": parse_segment,
    "utt2spk": parse_word,
    "reco2num_spk": parse_count,
    "reco2group": parse_word,
}


def read_datadir(path: str | Path) -> DataDir:
    """Sorted by key, whatever the files' order. Without utt2spk, each utterance is a speaker."""
    path = Path(path)
    if not (path / "wav.scp").exists():
        raise BinshiftError(f"{path}: not a data directory: it has no wav.scp")
    wav = _read_parsed(path / "wav.scp", parse_entry)
    segments = None
    if (path / "segments").exists():
        segments = _read_parsed(path / "segments", parse_segment)
        _check_listed(path, {segment.recording for segment in segments.values()}, wav, "wav.scp")
    utterances = wav if segments is None else segments
    utt2spk = {utterance: utterance for utterance in utterances}
    if (path / "utt2spk").exists():
        utt2spk = _read_parsed(path / "utt2spk", parse_word)
        _check_listed(path, set(utt2spk), utterances, "wav.scp" if segments is None else "segments")
        _check_listed(path, set(utterances), utt2spk, "utt2spk")
    elif (path / "spk2utt").exists():
        raise BinshiftError(f"{path}: has spk2utt but no utt2spk; run utils/fix_data_dir.py")
    counts = _read_parsed(path / "reco2num_spk", parse_count)
    return DataDir(wav, utt2spk, segments, counts, _read_parsed(path / "reco2group", parse_word))


def write_datadir(path: str | Path, datadir: DataDir) -> None:
    path = Path(path)
    optional = {
        "segments": datadir.segments,
        "reco2num_spk": datadir.reco2num_spk or None,
        "reco2group": datadir.reco2group or None,
    }
    # wav.scp goes first and comes back last, so a half-written directory can't be read.
    for name in ("wav.scp", *COMPUTED_FILES, *optional):
        (path / name).unlink(missing_ok=True)
    for name, table in optional.items():
        if table is not None:
            write_table(path / name, table)
    write_table(path / "utt2spk", datadir.utt2spk)
    write_spk2utt(path, datadir.utt2spk)
    write_table(path / "wav.scp", datadir.wav)


def write_spk2utt(folder: Path, utt2spk: Mapping[str, str]) -> None:
    spk2utt = utterances_by_speaker(utt2spk)
    write_table(folder / "spk2utt", {speaker: " ".join(utts) for speaker, utts in spk2utt.items()})


def read_entry(entry: str) -> Floats:
    """The samples of a line of wav.scp."""
    return read_audio(open_entry(entry))


def open_entry(entry: str) -> Path | io.BytesIO:
    """Its file, or its command's output. This is the one place where a list reaches a shell."""
    if not entry.endswith("|"):
        return Path(entry)
    command = ["bash", "-c", entry[:-1]]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if result.returncode:
        cause = "".join(result.stderr.decode(errors="replace").strip().splitlines()[-1:])
        raise BinshiftError(f"`{entry}` failed with status {result.returncode}: {cause}")
    output = io.BytesIO(result.stdout)
    output.name = f"the output of `{entry}`"
    return output


def read_utterance(datadir: DataDir, utterance: str) -> Floats:
    """An utterance's samples. Segments that follow each other in a recording decode it once."""
    if datadir.segments is None:
        return read_entry(datadir.wav[utterance])
    recording = datadir.segments[utterance].recording
    if recording not in datadir._decoded:
        datadir._decoded.clear()
        datadir._decoded[recording] = read_entry(datadir.wav[recording])
    return cut_utterance(datadir, utterance, datadir._decoded[recording])


def cut_utterance(datadir: DataDir, utterance: str, samples: Floats) -> Floats:
    """From the samples of its recording."""
    if datadir.segments is None:
        return samples
    recording, start, end = datadir.segments[utterance]
    seconds = len(samples) / SAMPLE_RATE
    if start >= seconds or end > seconds + MAX_OVERSHOOT_SECONDS:
        raise BinshiftError(f"segment {utterance} passes the end of {recording}, {seconds:.2f} s")
    last = None if end == TO_THE_END else round(end * SAMPLE_RATE)
    return samples[round(start * SAMPLE_RATE) : last].copy()


def utterance_seconds(datadir: DataDir, utterance: str) -> float:
    """From the segments or the file's header; only audio that states no length is decoded."""
    recording, start, end = (
        datadir.segments[utterance] if datadir.segments else (utterance, 0.0, TO_THE_END)
    )
    if end != TO_THE_END:
        return end - start
    if not (entry := datadir.wav[recording]).endswith("|"):
        with suppress(BinshiftError, OSError), open_audio(Path(entry)) as audio:
            if audio.frames:
                return audio.frames / audio.rate - start
    return len(read_utterance(datadir, utterance)) / SAMPLE_RATE  # or says what is wrong with it


def _read_parsed[Value](path: Path, parse: Callable[[str], Value]) -> dict[str, Value]:
    table = {}
    for line, key, text in read_unique_rows(path) if path.exists() else ():
        try:
            table[key] = parse(text)
        except ValueError as error:
            raise BinshiftError(f"{path}:{line}: {error}; found {f'{key} {text}'!r}") from None
    return dict(sorted(table.items()))


def _check_listed(folder: Path, keys: set[str], table: Mapping[str, object], name: str) -> None:
    if missing := keys - table.keys():
        remedy = "add it, or run utils/fix_data_dir.py"
        raise BinshiftError(f"{folder / name}: {min(missing)} is missing; {remedy}")

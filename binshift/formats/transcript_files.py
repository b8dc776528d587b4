"""Finds each recording's transcript: in a file, in a folder, or in a CTM of many recordings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.audio_names import UNFIT_FOR_RTTM
from binshift.formats.transcript import Transcript, read_transcript, read_transcripts

# Whisper writes several at once. Those with word times come first.
_SUFFIXES = (".json", ".ctm", ".vtt", ".srt")
_LANGUAGE = re.compile(r"\.[a-z]{2,3}(-\w+)?$")  # talk.en.vtt, talk.pt-BR.srt


@dataclass(frozen=True)
class TranscriptFile:
    path: Path
    parsed: Transcript | None = None

    def read(self) -> Transcript:
        return self.parsed or read_transcript(self.path)


def find_transcripts(
    path: str | Path, recordings: Mapping[str, str | Path | None], skip_missing: bool = False
) -> dict[str, TranscriptFile]:
    """For each recording's id, given with its audio's path if it has one.

    With `skip_missing`, those without a transcript are left out, unless that is all of them.
    """
    path, by_name = Path(path), defaultdict(list)
    if path.is_dir():
        named = list(_folder_entries(path))
    else:
        named = [(name, TranscriptFile(path, one)) for name, one in read_transcripts(path).items()]
        if len(named) == len(recordings) == 1:
            return dict.fromkeys(recordings, named[0][1])
        if not named[0][0]:
            raise BinshiftError(
                f"{path}: goes with a single recording; for several, give a folder of transcripts"
            )
    for name, file in named:
        by_name[_key(name)].append(file)

    found = {}
    owners: dict[tuple[Path, str], Path] = {}
    for recording, audio in recordings.items():
        audio = Path(audio or recording)
        names = (_key(name) for name in (recording, audio.name, audio.stem))
        if not (name := next((name for name in names if name in by_name), "")):
            continue
        file = found[recording] = _choose(by_name[name], audio)
        if (other := owners.setdefault((file.path, name), audio)).parent != audio.parent:
            raise BinshiftError(
                f"{file.path}: may be of {other} or of {audio}; name it {recording}"
            )
    missing = [recording for recording in recordings if recording not in found]
    if missing and not (skip_missing and found):
        raise BinshiftError(f"{path}: has no transcript of {missing[0]}")
    return found


def _folder_entries(folder: Path) -> Iterator[tuple[str, TranscriptFile]]:
    """Each transcript under the names that it answers to. Labelled ones are passed over."""
    for path in sorted(folder.rglob("[!.]*")):
        suffix = path.suffix.lower() or f".{path.name}"  # Kaldi's is called just ctm
        if suffix not in _SUFFIXES or path.stem.endswith(".speakers") or not path.is_file():
            continue
        if suffix == ".ctm" and len(inside := read_transcripts(path)) > 1:
            yield from ((name, TranscriptFile(path, one)) for name, one in inside.items())
        elif suffix != ".json" or not _holds_turns(path):
            names = {path.stem, _LANGUAGE.sub("", path.stem), *(inside if suffix == ".ctm" else ())}
            yield from ((name, TranscriptFile(path)) for name in names)


def _holds_turns(path: Path) -> bool:
    """Whether it is what `--format json` writes."""
    with path.open("rb") as file:
        return bool(re.match(rb'\{"recording": .*"speakers": ', file.read(1000)))


def _choose(files: list[TranscriptFile], audio: Path) -> TranscriptFile:
    """By folders most like the audio's, then the richest format, then the plainest name."""

    def rank(file: TranscriptFile) -> tuple[int, ...]:
        ours, theirs = (path.absolute().parent.parts for path in (file.path, audio))
        shared = sum(ours[-size:] == theirs[-size:] for size in range(1, len(ours) + 1))
        kind = _SUFFIXES.index(s) if (s := file.path.suffix.lower()) in _SUFFIXES else 1
        return -shared, kind, _key(file.path.stem) != _key(audio.stem), len(ours)

    best, *rest = sorted(files, key=rank)
    if rival := next((f for f in rest if rank(f) == rank(best) and f.path != best.path), None):
        raise BinshiftError(f"{best.path} and {rival.path} both fit {audio}; keep one")
    return best


def _key(name: str) -> str:
    """Alike for a file's name and the recording id made from it."""
    return UNFIT_FOR_RTTM.sub("_", unicodedata.normalize("NFC", name)).casefold()

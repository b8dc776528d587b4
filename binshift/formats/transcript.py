"""A transcript to label with speakers: SRT, WebVTT, CTM or Whisper's JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.attribution import word_speakers
from binshift.formats.export import TRANSCRIPT_FORMATS
from binshift.formats.transcript_ctm import Ctm, is_ctm, parse_ctm
from binshift.formats.transcript_json import WhisperJson, parse_json
from binshift.formats.transcript_passages import (
    Group,
    Passage,
    format_json,
    format_subtitles,
    format_text,
    group_words,
)
from binshift.formats.transcript_subtitles import Subtitles, parse_subtitles
from binshift.turns import Turn

__all__ = ["TRANSCRIPT_FORMATS", "Passage", "Transcript", "read_transcript"]

_OVERRUN = 30.0  # seconds; Whisper pads the audio's end to this, and may write words there


@dataclass(frozen=True)
class Transcript:
    path: Path
    source: Subtitles | WhisperJson | Ctm

    @property
    def suffix(self) -> str:
        """Of the format that it was read in."""
        return self.source.suffix

    def check_within(self, duration: float) -> None:
        """Refuses a transcript that can't be of a recording of `duration` seconds."""
        words = self.source.words()
        outside = [max(word.start - duration, -word.end) for word in words]
        if 2 * sum(seconds > 0 for seconds in outside) > len(words) or any(
            seconds > _OVERRUN for seconds in outside
        ):
            first, last = min(word.start for word in words), max(word.end for word in words)
            raise BinshiftError(
                f"{self.path}: lies outside the audio: it runs from {first:.1f} to {last:.1f} s, "
                f"and the recording lasts {duration:.1f} s"
            )

    def labelled(self, turns: Sequence[Turn], format: str | None = None) -> str:
        """In one of TRANSCRIPT_FORMATS, or by default the file as it was, with speakers added."""
        if format is None:
            text = self.source.labelled(turns)
        elif format == "text":
            text = format_text(self._groups(turns))
        elif format == "json":
            text = format_json(self._groups(turns))
        elif format in TRANSCRIPT_FORMATS:
            text = format_subtitles(self._groups(turns), TRANSCRIPT_FORMATS[format])
        else:
            known = ", ".join(TRANSCRIPT_FORMATS)
            raise BinshiftError(f"{format!r} is no transcript format; choose from {known}")
        return _whole_characters(text)

    def passages(self, turns: Sequence[Turn]) -> list[Passage]:
        """Plain text, a sentence or cue at a time, cut where the speaker changes."""
        passages = (group.passage for group in self._groups(turns))
        return [passage._replace(text=_whole_characters(passage.text)) for passage in passages]

    def _groups(self, turns: Sequence[Turn]) -> list[Group]:
        words = self.source.words([turn.speaker for turn in turns])
        return group_words(words, word_speakers(words, turns))


def read_transcript(path: str | Path, recording: str | None = None) -> Transcript:
    """The kind is told from the content. `recording` chooses among those of a CTM."""
    transcripts = read_transcripts(path)
    if len(transcripts) == 1:
        return next(iter(transcripts.values()))
    if recording not in transcripts:
        wanted = f"none is {recording}" if recording else "name one"
        raise BinshiftError(f"{path}: holds {len(transcripts)} recordings, and {wanted}")
    return transcripts[recording]


def read_transcripts(path: str | Path) -> dict[str, Transcript]:
    """A CTM's recordings by name. The other formats hold one, whose name is empty."""
    path = Path(path)
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    # whisper.cpp's JSON is invalid UTF-8 where a character is split across tokens.
    if re.search("[\0\udc80-\udcff]", text) and not re.search(r'"transcription"\s*:', text):
        raise BinshiftError(f"{path}: not UTF-8 text; save it as UTF-8")
    if text.lstrip().startswith(("{", "[")) and path.suffix.lower() != ".ctm":
        return {"": Transcript(path, parse_json(path, text))}
    if is_ctm(path, text):
        recordings = parse_ctm(path, text) or {"": Ctm([])}
        return {name: Transcript(path, ctm) for name, ctm in recordings.items()}
    return {"": Transcript(path, parse_subtitles(path, text))}


def _whole_characters(text: str) -> str:
    """JSON can hold half of a surrogate pair, which UTF-8 can't."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

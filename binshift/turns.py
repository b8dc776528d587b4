"""Who spoke when: the result of diarization."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, overload

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, Ints
from binshift.errors import BinshiftError

if TYPE_CHECKING:
    import pandas as pd


class Turn(NamedTuple):
    """An interval of one speaker's speech, in seconds."""

    start: float
    end: float
    speaker: str

    @property
    def duration(self) -> float:
        return self.end - self.start


class Turns(list[Turn]):
    """The turns of one recording in order of their starts. Turns of two speakers may overlap.

    What is known of the recording stays with a slice or a copy.
    """

    def __init__(
        self,
        turns: Iterable[Turn] = (),
        recording: str | None = None,
        duration: float | None = None,
        confidence: Mapping[Turn, float] | None = None,
        embeddings: Mapping[str, Floats] | None = None,
        audio: str | None = None,
    ) -> None:
        super().__init__(turns)
        self.recording = recording  # its id
        self.duration = duration  # of the audio, in seconds
        self.confidence = confidence or {}  # by turn: the probability that its speaker is right
        self.embeddings = embeddings or {}  # by speaker
        self.audio = audio  # the path, if it was a file

    def with_turns(self, turns: Iterable[Turn]) -> Turns:
        """Other turns of the same recording."""
        return Turns(turns, **vars(self))

    @overload
    def __getitem__(self, index: SupportsIndex, /) -> Turn: ...
    @overload
    def __getitem__(self, index: slice, /) -> Turns: ...
    def __getitem__(self, index: SupportsIndex | slice, /) -> Turn | Turns:
        if isinstance(index, slice):
            return self.with_turns(super().__getitem__(index))
        return super().__getitem__(index)

    def __add__(self, other: list[Turn]) -> Turns:  # type: ignore[override]
        joined = self.with_turns(super().__add__(other))
        joined.confidence = {**getattr(other, "confidence", {}), **self.confidence}
        return joined

    def copy(self) -> Turns:
        return self[:]

    @property
    def speakers(self) -> list[str]:
        """In order of first appearance."""
        return list(dict.fromkeys(turn.speaker for turn in self))

    def renamed(self, names: Mapping[str, str]) -> Turns:
        """Speakers without an entry in `names` keep their labels."""

        def rename(turn: Turn) -> Turn:
            return turn._replace(speaker=names.get(turn.speaker, turn.speaker))

        result = self.with_turns(map(rename, self))
        result.confidence = {rename(turn): value for turn, value in self.confidence.items()}
        result.embeddings = {names.get(old, old): one for old, one in self.embeddings.items()}
        return result

    def exclusive(self) -> Turns:
        """One speaker at a time, over the same speech.

        A turn that lies within another is dropped, and any other overlap is cut in the middle.
        """
        kept: list[Turn] = []
        origins: list[Turn] = []
        for origin in sorted(self, key=lambda turn: (turn.start, -turn.end)):
            turn = origin
            if kept and turn.start < (last := kept[-1]).end:
                if turn.end <= last.end:
                    continue
                cut = (max(turn.start, last.start) + last.end) / 2
                kept[-1], turn = last._replace(end=cut), turn._replace(start=cut)
            kept.append(turn)
            origins.append(origin)
        result = self.with_turns(kept)
        pairs = zip(kept, origins, strict=True)
        result.confidence = {t: self.confidence[old] for t, old in pairs if old in self.confidence}
        return result

    def speaking(self, num_frames: int, speaker: str | None = None) -> Ints:
        """How many turns, of everyone or of one speaker, cover each frame."""
        voices = np.zeros(num_frames, int)
        for turn in self:
            if speaker in (None, turn.speaker):
                voices[round(turn.start * FRAME_RATE) : round(turn.end * FRAME_RATE)] += 1
        return voices

    def to_dataframe(self) -> pd.DataFrame:
        import pandas as pd  # slow to import, and the command never needs it

        types = {"start": float, "end": float, "speaker": str}
        return pd.DataFrame(list(self), columns=list(types)).astype(types)

    def to_annotation(self) -> Any:
        """A `pyannote.core.Annotation`, as pyannote's pipelines return."""
        try:
            core = import_module("pyannote.core")
        except ImportError:
            raise BinshiftError("to_annotation needs pyannote: pip install pyannote.core") from None
        annotation = core.Annotation(uri=self.recording)
        for track, (start, end, speaker) in enumerate(self):
            annotation[core.Segment(start, end), track] = speaker
        return annotation


def is_anonymous(label: str) -> bool:
    """Whether a label only numbers a recording's speakers, as speaker2 and SPEAKER_01 do."""
    return bool(re.fullmatch(r"(speaker|channel|track)_?\d+", label, re.IGNORECASE))


def stranger_names(known: Iterable[str]) -> Iterator[str]:
    """speaker1, speaker2... or from after the last such name that is taken."""
    taken = (re.fullmatch(r"speaker(\d+)", name, re.IGNORECASE) for name in known)
    first = 1 + max((int(match[1]) for match in taken if match), default=0)
    return (f"speaker{number}" for number in count(first))


def as_turns(turns: Iterable[Turn]) -> Turns:
    """A checked, sorted copy of a caller's turns, which may be plain tuples."""
    try:
        checked = [Turn(float(start), float(end), str(speaker)) for start, end, speaker in turns]
    except TypeError, ValueError:
        raise BinshiftError("turns are one recording's list of (start, end, speaker)") from None
    for turn in checked:
        if not 0 <= turn.start <= turn.end < np.inf:
            raise BinshiftError(f"{turn}: expected seconds with 0 <= start <= end")
    return (turns if isinstance(turns, Turns) else Turns()).with_turns(sorted(checked))

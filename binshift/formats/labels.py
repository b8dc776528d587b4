"""Plain lists to score: change times, and the speakers of clips."""

from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.nist import parse_seconds, read_records
from binshift.formats.text import read_lines


def read_times(path: str | Path) -> list[float]:
    """A time in seconds on each line, as `binshift segment` prints them."""
    return sorted(read_records(path, lambda fields: parse_seconds(" ".join(fields), "time")))


def read_labels(path: str | Path) -> dict[str, str]:
    """Kaldi's utt2spk, or what `binshift cluster` prints, whose paths may hold spaces."""
    labels: dict[str, str] = {}
    for number, line in read_lines(path):
        fields = line.rsplit("\t" if "\t" in line else None, maxsplit=1)
        if len(fields) != 2:
            raise BinshiftError(f"{path}:{number}: expected a clip and its speaker: {line!r}")
        clip, speaker = map(str.strip, fields)
        if labels.setdefault(clip, speaker) != speaker:
            raise BinshiftError(f"{path}:{number}: {clip} already has the speaker {labels[clip]}")
    return labels

"""UEM, NIST's list of the regions to score: `recording channel start end` on each line."""

from collections import defaultdict
from pathlib import Path

from binshift.formats.nist import parse_seconds, read_records


def read_uem(path: str | Path) -> dict[str, list[tuple[float, float]]]:
    """Each recording's regions, as (start, end) in seconds."""
    recordings = defaultdict(list)
    for recording, start, end in sorted(read_records(path, _parse)):
        recordings[recording].append((start, end))
    return dict(recordings)


def _parse(fields: list[str]) -> tuple[str, float, float]:
    if len(fields) != 4:
        raise ValueError(f"expected 4 fields (recording channel start end), found {len(fields)}")
    start, end = parse_seconds(fields[2], "start"), parse_seconds(fields[3], "end")
    if end < start:
        raise ValueError("the region ends before it starts")
    return fields[0], start, end

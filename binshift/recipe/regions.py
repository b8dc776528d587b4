"""The parts of recordings that a data directory marks: by its UEM, and by its segments."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from binshift.core.arrays import FRAME_RATE, Mask, Spans, span_mask
from binshift.formats.datadir import TO_THE_END, DataDir
from binshift.formats.uem import read_uem

Regions = list[tuple[float, float]]  # seconds


def scored_regions(folder: Path) -> dict[str, Regions]:
    """A recording that the UEM doesn't name is taken whole."""
    return read_uem(folder / "uem") if (folder / "uem").exists() else {}


def given_speech(lists: DataDir) -> dict[str, Regions]:
    regions = defaultdict(list)
    for recording, start, end in (lists.segments or {}).values():
        regions[recording].append((start, np.inf if end == TO_THE_END else end))
    return regions


def region_mask(regions: Regions, num_frames: int) -> Mask:
    frames = np.rint(np.reshape(regions, (-1, 2)) * FRAME_RATE).clip(0, num_frames)
    spans: Spans = frames.astype(int)
    return span_mask(spans, num_frames)

"""Each speaker's audio as a FLAC file of the recording's length, silent outside their turns."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import soundfile

from binshift.core.arrays import Floats
from binshift.errors import BinshiftError
from binshift.turns import Turn

FADE_SECONDS = 0.01  # outside each turn, against clicks


def write_speaker_audio(
    blocks: Iterable[Floats], rate: int, turns: Sequence[Turn], paths: Mapping[str, Path]
) -> None:
    """From mono blocks, a file for each speaker in `paths`."""
    envelopes = {name: _envelope(turn for turn in turns if turn.speaker == name) for name in paths}
    try:
        with ExitStack() as stack:
            files = {
                name: stack.enter_context(
                    soundfile.SoundFile(path, "w", rate, 1, "PCM_24", None, "FLAC")
                )
                for name, path in paths.items()
            }
            done = 0
            for block in blocks:
                times = np.arange(done, done + len(block)) / rate
                for name, file in files.items():
                    file.write(block * np.interp(times, *envelopes[name]))
                done += len(block)
        for path in paths.values() if done else ():
            soundfile.read(path, start=done - 1)  # Closing hides a full disk; this finds the cut.
    except soundfile.LibsndfileError as error:
        folder = next(iter(paths.values())).parent
        raise BinshiftError(f"{folder}: can't write FLAC: {error.error_string}") from None


def _envelope(turns: Iterable[Turn]) -> tuple[Floats, Floats]:
    """The times and values of the corners of a gain that is 1 in the turns and 0 between."""
    spans: list[list[float]] = []
    for start, end, _ in sorted(turns):
        if spans and start <= spans[-1][1] + 2 * FADE_SECONDS:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    corners = np.repeat(spans, 2, axis=1) + np.array([-FADE_SECONDS, 0, 0, FADE_SECONDS])
    return corners.ravel(), np.tile([0.0, 1.0, 1.0, 0.0], len(spans))

"""Who is speaking in given stretches of a recording, such as a transcript's lines."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from binshift.core.arrays import Floats
from binshift.turns import Turn, Turns

# A transcriber's times drift. A stretch that meets no turn is widened by these seconds in turn.
_MARGINS = (0.0, 0.25, 0.5, 1.0, 2.0)


def main_speakers(stretches: ArrayLike, turns: Sequence[Turn]) -> list[str | None]:
    """For each (start, end), who speaks longest in it; None if no one speaks in or near it."""
    stretches = np.reshape(stretches, (-1, 2))
    widened = stretches + np.multiply.outer(_MARGINS, [[-1, 1]])
    longest = np.zeros(widened.shape[:2])
    speakers = np.full(longest.shape, None)
    for speaker in Turns(turns).speakers:
        so_far = _spoken_by(widened, [turn for turn in turns if turn.speaker == speaker])
        spoken = (so_far[..., 1] - so_far[..., 0]).round(6)
        speakers[spoken > longest] = speaker
        longest = np.maximum(longest, spoken)
    narrowest = (longest > 0).argmax(axis=0)
    return speakers[narrowest, np.arange(len(stretches))].tolist()


def _spoken_by(times: Floats, turns: Sequence[Turn]) -> Floats:
    """The seconds that the turns have lasted up to each time."""
    edges, steps = np.array(sorted(e for t in turns for e in ((t.start, 1), (t.end, -1)))).T
    talking = steps.cumsum()[:-1] > 0
    return np.interp(times, edges, np.append(0, np.cumsum(np.diff(edges) * talking)))

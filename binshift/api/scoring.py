"""`binshift.score`: every measure of a caller's turns, which are checked first."""

from collections.abc import Iterable

from binshift.errors import BinshiftError
from binshift.formats.nist import MAX_SECONDS
from binshift.scoring.alignment import Regions
from binshift.scoring.evaluation import Score, evaluate
from binshift.turns import Turn, as_turns


def score(
    reference: Iterable[Turn],
    system: Iterable[Turn],
    collar: float = 0.0,
    skip_overlap: bool = False,
    uem: Regions | None = None,
) -> Score:
    """Of one recording. The collar is seconds on each side; `uem` lists (start, end) to score."""
    if not 0 <= collar <= MAX_SECONDS:
        raise BinshiftError(f"a collar is a number of seconds from 0 up, not {collar}")
    if uem is not None and not all(0 <= start <= end <= MAX_SECONDS for start, end in uem):
        raise BinshiftError("a UEM lists (start, end) in seconds, with 0 <= start <= end")
    return evaluate(as_turns(reference), as_turns(system), collar, skip_overlap, uem)

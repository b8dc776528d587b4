#!/usr/bin/env python
"""Score one recording's change times by the measures of Zdansky (2006).

REFERENCE is an .rttm file, or like FOUND a list of times as `binshift segment` prints them.
"""

from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.labels import read_times
from binshift.formats.rttm import read_rttm
from binshift.recipe import script
from binshift.scoring.changes import placement, position_errors, score_changes, speaker_changes


def read_reference(path: Path) -> list[float]:
    if not path.name.lower().endswith("rttm"):
        return read_times(path)
    recordings = read_rttm(path)
    if len(recordings) > 1:
        raise BinshiftError(f"{path}: holds {len(recordings)} recordings; give only the one scored")
    return [time for turns in recordings.values() for time in speaker_changes(turns)]


def main() -> None:
    args = script.parser(__doc__, "reference", "found").parse_args()
    reference, found = read_reference(args.reference), read_times(args.found)
    score, placed = score_changes(reference, found), placement(position_errors(reference, found))
    print(f"changes: {score.reference} true, {score.found} found, {score.linked} linked")
    print(f"R {score.recall:.2f}%  P {score.precision:.2f}%  F {score.f:.2f}%")
    if score.linked:
        print(
            f"Δ2/3 {placed.two_thirds_ms:.0f} ms  Δ0.95 {placed.ninety_five_ms:.0f} ms  "
            f"δ10 {placed.within_10_ms:.2f}%"
        )


if __name__ == "__main__":
    script.run(main)

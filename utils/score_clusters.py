#!/usr/bin/env python
"""Score a clustering by ACP, ASP and K. Both files have a clip and its speaker on each line."""

from binshift.errors import BinshiftError
from binshift.formats.labels import read_labels
from binshift.recipe import script
from binshift.scoring.purity import purity


def main() -> None:
    args = script.parser(__doc__, "reference", "found").parse_args()
    reference, found = read_labels(args.reference), read_labels(args.found)
    for path, absent in (
        (args.found, reference.keys() - found.keys()),
        (args.reference, found.keys() - reference.keys()),
    ):
        if absent:
            raise BinshiftError(f"{path}: lacks {len(absent)} of the clips, such as {min(absent)}")
    if not reference:
        raise BinshiftError(f"{args.reference}: no clips to score")
    result = purity(list(reference.values()), [found[clip] for clip in reference])
    speakers = len(set(reference.values()))
    print(f"{len(reference)} clips, {speakers} speakers, {result.clusters} clusters")
    print(f"ACP {result.acp:.2f}%  ASP {result.asp:.2f}%  K {result.k:.2f}%")


if __name__ == "__main__":
    script.run(main)

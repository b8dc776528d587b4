#!/usr/bin/env python
"""The bookkeeping behind utils/outputs.sh."""

from pathlib import Path

from binshift.recipe import outputs, script


def main() -> None:
    parser = script.parser(__doc__)
    parser.add_argument("action", choices=["claim", "release"])
    parser.add_argument("paths", type=Path, nargs="+")
    args = parser.parse_args()
    (outputs.claim if args.action == "claim" else outputs.release)(args.paths)


if __name__ == "__main__":
    script.run(main)

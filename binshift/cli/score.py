"""Compare a diarization with a reference: DER as md-eval gives it, JER, counts and changes.

REF and SYS are each an RTTM file, a folder of them, or a list with one's path on each line.

examples:
  binshift score reference.rttm meeting.rttm
  binshift score references/ output/ --collar 0.25
  binshift score ref.rttm sys.rttm --uem all.uem --collar 0.25 --skip-overlap --json
"""

import argparse
import json
import sys
from collections.abc import Mapping
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.nist import parse_seconds, read_collection
from binshift.formats.rttm import read_rttm
from binshift.formats.uem import read_uem
from binshift.scoring.evaluation import Score, evaluate_all, pool
from binshift.views.columns import format_columns

_NAMES_SHOWN = 5
_HEADER = (
    *("recording", "DER %", "miss %", "false alarm %", "confusion %", "JER %"),
    *("scored s", "found/true", "change F %"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reference", metavar="REF", type=Path, help="the true turns")
    parser.add_argument("system", metavar="SYS", type=Path, help="the turns to score")
    parser.add_argument(
        "--uem", metavar="F", type=Path, help="the regions to score (default: everything)"
    )
    parser.add_argument(
        "--collar",
        metavar="S",
        type=_collar,
        default=0.0,
        help="seconds left out on each side of every reference boundary (default: 0)",
    )
    parser.add_argument(
        "--skip-overlap", action="store_true", help="leave out overlapping reference speech"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(args: argparse.Namespace) -> int:
    references = read_collection(args.reference, "rttm", read_rttm)
    systems = read_collection(args.system, "rttm", read_rttm)
    uems = read_collection(args.uem, "uem", read_uem) if args.uem else {}
    spoken = references.keys() | systems.keys()
    if args.uem and spoken and spoken.isdisjoint(uems):
        raise BinshiftError(f"{args.uem}: names none of the recordings, such as {min(spoken)}")

    _note(references.keys() - systems.keys(), f"not in {args.system}, so all speech is missed")
    _note(systems.keys() - references.keys(), f"not in {args.reference}, so all speech is false")
    if args.uem:
        _note(spoken - uems.keys(), f"not in {args.uem}, so scored from end to end")

    scores = evaluate_all(references, systems, args.collar, args.skip_overlap, uems)
    print(_json(scores, args) if args.json else _table(scores, args))
    return 0


def _collar(text: str) -> float:
    try:
        return parse_seconds(text, "collar")
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _note(recordings: set[str], what: str) -> None:
    if recordings:
        more = len(recordings) - _NAMES_SHOWN
        names = ", ".join(sorted(recordings)[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)
        print(f"binshift: {names}: {what}", file=sys.stderr)


def _json(scores: Mapping[str, Score], args: argparse.Namespace) -> str:
    def measures(score: Score) -> dict[str, float]:
        return {name: round(value, 6) for name, value in score.as_dict().items()}

    result = {
        "total": measures(pool(scores.values())),
        "recordings": {name: measures(score) for name, score in scores.items()},
        "protocol": {"collar_each_side": args.collar, "skip_overlap": args.skip_overlap},
    }
    return json.dumps(result, indent=2)


def _table(scores: Mapping[str, Score], args: argparse.Namespace) -> str:
    total = pool(scores.values())
    rows = [_row(name, score) for name, score in [*scores.items(), ("all recordings", total)]]
    return (
        f"{format_columns([_HEADER, *rows])}\n"
        f"DER: collar of {args.collar:g} s on each side of every reference boundary, "
        f"overlap {'skipped' if args.skip_overlap else 'scored'}.\n"
        f"Speakers: count right in {total.right_count} of {total.recordings}, "
        f"off by {total.count_error:.2f} on average.\n"
        f"Changes: recall {total.changes.recall:.2f}%, precision {total.changes.precision:.2f}%."
    )


def _row(name: str, score: Score) -> list[str]:
    errors = score.errors
    figures = [f"{value:.2f}" for value in (errors.der, *errors.parts, score.jer, errors.scored)]
    speakers = f"{score.system_speakers}/{score.reference_speakers}"
    return [name, *figures, speakers, f"{score.changes.f:.2f}"]

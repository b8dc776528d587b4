"""Adapt a model to your own labelled recordings, and write it to a new folder.

DIR holds audio files with RTTM, and perhaps UEM, or is a data directory with wav.scp and rttm.
Settings change only if that lowers the DER of recordings that were held out.

examples:
  binshift tune labelled/ -o my-model
  binshift diarize meeting.mp3 --model my-model
"""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from binshift.cli import options
from binshift.cli.progress import progress_bar
from binshift.errors import BinshiftError
from binshift.formats.config import options_of
from binshift.views.columns import format_columns

if TYPE_CHECKING:
    from binshift.model import Model
    from binshift.recording import Recording
    from binshift.training.adaptation import Adaptation
    from binshift.turns import Turns

_HEADER = ("", "DER %", "miss %", "false alarm %", "confusion %", "count right")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the labelled recordings")
    parser.add_argument(
        "-o", "--output", metavar="MODEL", type=Path, required=True, help="the folder to write"
    )
    options.add_overwrite_option(parser)
    options.add_jobs_option(parser)
    options.add_model_options(parser, accurate=False)


def run(args: argparse.Namespace) -> int:
    from binshift.training.adaptation import adapt  # --help needn't wait for numba
    from binshift.training.model_folder import check_destination, write_model

    check_destination(args.output, args.overwrite)
    if args.folder.resolve().is_relative_to(args.output.resolve()):
        raise BinshiftError(f"{args.output}: holds the recordings; write elsewhere")
    model = options.load_chosen_model(args)
    labelled = _read(args.folder, model)
    with progress_bar("searches") as progress:
        result = adapt(labelled, model, progress=progress)
    chosen = {name: getattr(result.chosen, name) for name in ("subsegments", "diarization")}
    write_model(args.output, model, replace(model.settings, **chosen), result.wccn, args.overwrite)
    print(f"{_report(result)}\nUse it with --model {args.output}")
    return 0


def _read(folder: Path, model: Model) -> list[tuple[Recording, Turns]]:
    from binshift.recipe.conversations import labelled_lists, read_labelled
    from binshift.training.adaptation import FEWEST_RECORDINGS

    lists, labelled = labelled_lists(folder), []
    names = [name for name in lists.datadir.wav if name in (lists.turns or {})]
    if unlabelled := sorted(lists.datadir.wav.keys() - names):
        note = f"{len(unlabelled)} left out for want of turns in the RTTM, such as {unlabelled[0]}"
        print(f"binshift: {folder}: {note}", file=sys.stderr)
    with progress_bar("recordings") as progress:
        for number, name in enumerate(names):
            progress(number, len(names))
            recording, reference = read_labelled(lists, name, model)
            if len(recording.mfcc):
                labelled.append((recording, reference))
    if (count := sum(bool(reference) for _, reference in labelled)) < FEWEST_RECORDINGS:
        needs = f"cross-validation needs {FEWEST_RECORDINGS} recordings with labelled speech"
        raise BinshiftError(f"{folder}: {needs}, and it has {count}")
    return labelled


def _report(result: Adaptation) -> str:
    from binshift.training.tuning import COLLAR

    rows = [
        [name, *(f"{x:.2f}" for x in (errors.der, *errors.parts)), f"{right}/{count}"]
        for name, (errors, right, count) in (("before", result.before), ("after", result.after))
    ]
    old, new = options_of(result.start), options_of(result.chosen)
    changes = [f"{n}: {old[n].text} -> {new[n].text}" for n in old if old[n] != new[n]]
    lines = [
        format_columns([_HEADER, *rows]),
        f"Cross-validated, with a collar of {COLLAR:g} s on each side and overlap scored.",
        *(changes or ["No gain beyond chance, so the model keeps its settings."]),
    ]
    return "\n".join(lines)

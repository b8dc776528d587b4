"""Find the thresholds of `binshift segment` that suit your own labelled recordings.

Each detector runs once, and every threshold is cut from its trees. The best options are printed
with their F, recall and precision in percent, beside the F of the model's own threshold.

examples:
  binshift sweep reference.rttm recordings/
  binshift sweep labels/ a.wav b.wav --curves curves.tsv
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from binshift.change.settings import SweepSettings
from binshift.change.statistics import STATISTICS
from binshift.cli import options
from binshift.cli.batch import run_batch
from binshift.errors import BinshiftError
from binshift.formats.ownership import check_replaceable, owned_path

if TYPE_CHECKING:
    from binshift.change.tree import GainTree
    from binshift.core.arrays import Floats
    from binshift.model import Model
    from binshift.neural.classifier import Classifier

# Wider than the recipe's, as nothing is known of the audio.
_RANGES = SweepSettings(ml=(35.0, 400.0), i1=(20.0, 30_000.0), i2=(0.7, 30.0))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reference", type=Path, metavar="REF", help="an RTTM file or a folder")
    parser.add_argument(
        "audio", nargs="+", metavar="AUDIO", help="files or folders, named as in the RTTM"
    )
    parser.add_argument("--curves", type=Path, metavar="TSV", help="save every threshold's scores")
    options.add_overwrite_option(parser)
    options.add_channel_option(parser)
    options.add_jobs_option(parser)
    options.add_model_options(parser, accurate=False)


def run(args: argparse.Namespace) -> int:
    # Imported here so that --help needn't wait for numpy and numba.
    from binshift.change.classifier import read_classifier
    from binshift.change.refine import THRESHOLDS
    from binshift.change.sweep import best_threshold, rates, sweep
    from binshift.recipe.tables import write_tsv
    from binshift.views.columns import format_columns

    if args.curves and not args.overwrite:
        check_replaceable([args.curves])
    references = _read_references(args.reference, args.audio)
    model = options.load_chosen_model(args)
    classifier = read_classifier(model.folder)
    trees = dict(
        run_batch(
            lambda path: _trees(path, args.channel, model, classifier), [*references], args.jobs
        )
    )
    if not trees:
        return 1

    table, points = [["options of binshift segment", "F", "R", "P", "default F"]], []
    for name in ("refined", *STATISTICS):
        if name == "refined":
            option, thresholds, default = "--log-odds", THRESHOLDS, model.settings.refine.threshold
        else:
            option = f"--statistic {name} --threshold"
            thresholds, default = _RANGES.thresholds(name), model.settings.change.threshold(name)
        cuts = {path: tree[name].cut for path, tree in trees.items()}
        curve = sweep(cuts, references, sorted({*thresholds, default}))
        best = best_threshold(curve)
        scores = (*rates(curve[best]).values(), curve[default].f)
        table.append([f"{option} {best:g}", *(f"{score:.1f}" for score in scores)])
        points += [{"detector": name, "threshold": k, **rates(score)} for k, score in curve.items()]
    print(format_columns(table), end="")
    if args.curves:
        with owned_path(args.curves, overwrite=args.overwrite) as temporary:
            write_tsv(temporary, points)
    return int(len(trees) < len(references))


def _read_references(reference: Path, audio: list[str]) -> dict[str, Floats]:
    """The true changes of each audio file."""
    from binshift.formats.audio_names import find_audio, recording_ids
    from binshift.formats.nist import read_collection
    from binshift.formats.rttm import read_rttm
    from binshift.scoring.changes import speaker_changes

    turns, paths = read_collection(reference, "rttm", read_rttm), find_audio(audio)
    references = {}
    for path, name in zip(paths, recording_ids(paths), strict=True):
        if name not in turns:
            raise BinshiftError(f"{path}: {reference} has no recording called {name}")
        references[path] = speaker_changes(turns[name])
    if not any(map(len, references.values())):
        raise BinshiftError(f"{reference}: these recordings hold no change of speaker to tune on")
    return references


def _trees(
    path: str, channel: int | None, model: Model, classifier: Classifier
) -> dict[str, GainTree]:
    from binshift.api.changes import change_front_end
    from binshift.change.binseg import build_tree
    from binshift.change.features import binseg_features
    from binshift.change.refine import refined_tree
    from binshift.loading import load_recording

    mfcc = load_recording(path, model, channel).mfcc
    trees = {"refined": refined_tree(mfcc, change_front_end(model), classifier)}
    for name, statistic in STATISTICS.items():
        lowest = min(_RANGES.thresholds(name)[0], model.settings.change.threshold(name))
        trees[name] = build_tree(binseg_features(mfcc), statistic, lowest)
    return trees

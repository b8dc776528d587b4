#!/usr/bin/env python
"""Tune MODEL's diarization settings on DATA's tuning conversations, into the file OUT."""

from binshift.api.models import open_model
from binshift.formats.config import write_config
from binshift.pipeline import analyse
from binshift.recipe import script
from binshift.recipe.conversations import conversations
from binshift.recipe.sets import tuning_sets
from binshift.training.tuning import Example, TuningSettings, tune


def main() -> None:
    parser = script.parser(__doc__, "data", "model", "out")
    parser.add_argument("--embedder", help="tune --accurate with this network")
    parser.add_argument("--every", type=int, default=1, help="take every Nth spliced conversation")
    args = parser.parse_args()
    model = open_model(args.model, embedder=args.embedder)
    steps = {args.data / "dev_conv": args.every} | dict.fromkeys(tuning_sets(args.data), 1)
    sets = [
        [
            Example(analyse(talk.recording, talk.model), talk.reference, model)
            for talk in conversations(folder, model, slice(0, None, step))
        ]
        for folder, step in steps.items()
        if folder.is_dir()
    ]
    tuning = script.settings("tuning", TuningSettings)
    write_config(args.out, tune(sets, model.settings.diarization, tuning))


if __name__ == "__main__":
    script.run(main)

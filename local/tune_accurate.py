#!/usr/bin/env python
"""Tune --accurate for this job's band on dev conversations, into OUT/BAND.conf."""

from binshift.api.models import open_model
from binshift.formats.config import write_config
from binshift.recipe import script
from binshift.recipe.conversations import tuning_examples
from binshift.recipe.training import BANDS
from binshift.training.tuning import TuningSettings, tune


def main() -> None:
    parser = script.parser(__doc__, "data", "model", "out", jobs=True)
    parser.add_argument("--embedder", required=True)
    parser.add_argument("--every", type=int, default=1, help="take every Nth spliced conversation")
    args = parser.parse_args()
    model = open_model(args.model, embedder=args.embedder)
    tuning = script.settings("tuning", TuningSettings)
    for band in script.share(BANDS, args):
        examples = tuning_examples(args.data, model, band == "narrow", args.every)
        write_config(args.out / f"{band}.conf", tune(examples, model, band == "narrow", tuning))


if __name__ == "__main__":
    script.run(main)

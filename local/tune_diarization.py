#!/usr/bin/env python
"""Tune MODEL's diarization settings on DATA's tuning conversations, into the file OUT."""

from binshift.api.models import open_model
from binshift.formats.config import write_config
from binshift.recipe import script
from binshift.recipe.conversations import tuning_examples
from binshift.training.tuning import TuningSettings, tune


def main() -> None:
    parser = script.parser(__doc__, "data", "model", "out")
    parser.add_argument("--embedder", help="tune --accurate with this network")
    parser.add_argument("--every", type=int, default=1, help="take every Nth spliced conversation")
    args = parser.parse_args()
    model = open_model(args.model, embedder=args.embedder)
    examples = tuning_examples(args.data, model, args.every)
    write_config(args.out, tune(examples, model, script.settings("tuning", TuningSettings)))


if __name__ == "__main__":
    script.run(main)

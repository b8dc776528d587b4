#!/usr/bin/env python
"""Train MODEL's count model on the examples in DIR, and tune each clustering method in model.conf.

Every fifth conversation of dev speakers is left out to tune on, beside the sets given for that.
Each set counts alike, so that a few real recordings outweigh many spliced ones.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from binshift.core.seeding import generator
from binshift.diarization.settings import DiarizationSettings
from binshift.formats.config import write_config
from binshift.model import COUNT_FILE, Model, load_model
from binshift.neural.classifier import write_classifier
from binshift.recipe import script
from binshift.recipe.counting import CountRecipe, read_examples
from binshift.recipe.sets import role
from binshift.recipe.splicing import COUNT_SETS
from binshift.training.count import clustering_errors, train_count_model
from binshift.training.count_examples import CountExample, excerpt
from binshift.training.search import coordinate_search

_EXCERPTS = 120  # at most so many are added to each set that is tuned on
_FOR_BASELINES = 3  # they are slower, and take one in so many

Sets = dict[str, list[CountExample]]


def split(folder: Path) -> tuple[list[CountExample], Sets]:
    learnt, left_out = [], defaultdict(list)
    for name, example in sorted(read_examples(folder.glob("examples.*.ark")), key=lambda e: e[0]):
        group = name.partition("/")[0]
        fifth = group == "dev" and generator(name.rpartition("/")[0]).random() < 0.2
        if fifth or (group not in COUNT_SETS and role(Path(group)) == "tuning"):
            left_out[group].append(example)
        else:
            learnt.append(example)
    for group, examples in left_out.items():
        rng = generator("tuning", group)
        drawn = rng.integers(len(examples), size=min(_EXCERPTS, 8 * len(examples)))
        left_out[group] += [excerpt(examples[number], rng) for number in drawn]
    return learnt, left_out


def cost(model: Model, sets: Sets, recipe: CountRecipe) -> Callable[[DiarizationSettings], float]:
    def of(settings: DiarizationSettings) -> float:
        clusterer = model.with_diarization(settings).clusterer
        errors = {name: clustering_errors(examples, clusterer) for name, examples in sets.items()}
        print(*(f"{name}: {c:.2f}% confused, {w:.0f}% wrong;" for name, (c, w) in errors.items()))
        return fmean(c + recipe.count_penalty * wrong / 100 for c, wrong in errors.values())

    return of


def main() -> None:
    args = script.parser(__doc__, "dir", "model").parse_args()
    recipe, model = script.settings("count", CountRecipe), load_model(args.model)
    learnt, sets = split(args.dir)
    settings = model.settings.diarization
    trained = train_count_model(learnt, settings, recipe.training, generator("count model"))
    model, sets = replace(model, count_model=trained), sets or {"learnt": learnt}
    few = {name: examples[::_FOR_BASELINES] for name, examples in sets.items()}
    settings = coordinate_search(
        settings, recipe.moves, cost(model, sets, recipe), recipe.least_gain
    )
    for move in recipe.baseline_moves:
        baseline = model.with_clustering(re.split(r"[.+*]", move)[1])
        settings = coordinate_search(
            settings, [move], cost(baseline, few, recipe), recipe.least_gain
        )
    write_classifier(args.model / COUNT_FILE, trained)
    write_config(args.model / "model.conf", replace(model.settings, diarization=settings))


if __name__ == "__main__":
    script.run(main)

#!/usr/bin/env python
"""Train MODEL's count model on the examples in DIR, and tune each clustering method in model.conf.

Every fifth spliced conversation is left out to tune on, beside the sets that are given for that.
Each set counts alike, so that a few real recordings outweigh many spliced ones.
"""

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
from binshift.training.count import clustering_errors, train_count_model
from binshift.training.count_examples import CountExample, coarsened, excerpt
from binshift.training.search import coordinate_search
from binshift.training.tuning import TuningSettings

_TUNED_ON = 240  # examples of each set, about
_FOR_BASELINES = 3  # they are slower, and take one in so many

Sets = dict[str, list[CountExample]]


def split(folder: Path, recipe: CountRecipe) -> tuple[list[CountExample], Sets]:
    learnt, left_out = [], defaultdict(list)
    for name, example in sorted(read_examples(folder.glob("examples.*.ark")), key=lambda e: e[0]):
        group, rng = name.partition("/")[0], generator("excerpts", name)
        fifth = group == "spliced" and generator(name.rpartition("/")[0]).random() < 0.2
        if fifth or role(Path(group)) == "tuning":
            left_out[group].append(example)
            continue
        for part in example, *(excerpt(example, rng) for _ in range(recipe.training.excerpts)):
            learnt.append(coarsened(part) if rng.random() < recipe.training.coarse else part)
    for group, examples in left_out.items():
        rng, copies = generator("tuning", group), _TUNED_ON // len(examples)
        parts = [excerpt(example, rng) for example in examples for _ in range(copies // 2)]
        left_out[group] = (examples * -(-copies // 2) or examples)[:_TUNED_ON] + parts
    return learnt, left_out


def cost(model: Model, sets: Sets, given: bool = False) -> Callable[[DiarizationSettings], float]:
    penalty = script.settings("tuning", TuningSettings).count_penalty

    def of(settings: DiarizationSettings) -> float:
        clusterer = model.with_diarization(settings).clusterer
        errors = {name: clustering_errors(own, clusterer, given) for name, own in sets.items()}
        print(
            *(f"{name}: {c:.2f}% confused, {w:.0f}% miscounted;" for name, (c, w) in errors.items())
        )
        return fmean(confused + penalty * wrong / 100 for confused, wrong in errors.values())

    return of


def main() -> None:
    args = script.parser(__doc__, "dir", "model").parse_args()
    recipe, model = script.settings("count", CountRecipe), load_model(args.model)
    learnt, sets = split(args.dir, recipe)
    settings = model.settings.diarization
    trained = train_count_model(learnt, settings, recipe.training, generator("count model"))
    model, sets = replace(model, count_model=trained), sets or {"learnt": learnt}
    settings = coordinate_search(settings, recipe.moves, cost(model, sets))
    settings = coordinate_search(settings, recipe.moves_given_count, cost(model, sets, True))
    few = {name: examples[::_FOR_BASELINES] for name, examples in sets.items()}
    for move in recipe.baseline_moves:
        method = move.partition(".")[2].replace("*", "+").partition("+")[0]
        settings = coordinate_search(settings, [move], cost(model.with_clustering(method), few))
    write_classifier(args.model / COUNT_FILE, trained)
    write_config(args.model / "model.conf", replace(model.settings, diarization=settings))


if __name__ == "__main__":
    script.run(main)

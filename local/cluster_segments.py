#!/usr/bin/env python
"""This job's share of the clustering experiments: a row a run, in OUT/runs/BAND_SYSTEM.tsv."""

from functools import cache
from itertools import product

from binshift.errors import BinshiftError
from binshift.formats.config import write_config
from binshift.recipe import script
from binshift.recipe.clustering import Experiments
from binshift.recipe.meanshift_systems import SYSTEMS
from binshift.recipe.pools import SUFFIXES, ClusteringSettings
from binshift.recipe.tables import write_tsv


def main() -> None:
    parser = script.parser(__doc__, "vectors", "backends", "out", jobs=True)
    parser.add_argument("--embedder", required=True, help="its name in the report")
    parser.add_argument("--only-default", choices=("true", "false"), default="false")
    args = parser.parse_args()
    settings = script.settings("clustering", ClusteringSettings)
    bands = [band for band in SUFFIXES if (args.vectors / band).is_dir()]
    if not bands:
        raise BinshiftError(f"{args.vectors}: has no vectors; run stage 6 first")

    @cache
    def talk(band: str) -> Experiments:
        backend = args.backends / band / "ivector"
        return Experiments(args.vectors, "ivector.scp", backend, band, settings)

    tasks = list(product(["default", *(SYSTEMS if args.only_default == "false" else ())], bands))
    for system, band in script.progress(script.share(tasks, args), "systems"):
        if system == "default":
            scp = "embedding.scp" if any(args.vectors.glob("*/*/embedding.scp")) else "ivector.scp"
            experiments = Experiments(args.vectors, scp, args.backends / band, band, settings)
            write_config(args.out / f"{band}.conf", tuned := experiments.tune_default())
            rows = experiments.run_default(tuned)
        else:
            rows = talk(band).run_talk(SYSTEMS[system])
        names = {"embedder": args.embedder, "band": band, "system": system}
        if table := [names | row for row in rows]:
            write_tsv(args.out / "runs" / f"{band}_{system}.tsv", table)


if __name__ == "__main__":
    script.run(main)

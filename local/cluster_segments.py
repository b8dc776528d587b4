#!/usr/bin/env python
"""This job's share of the clustering experiments: a row a run, in OUT/runs/BAND_SYSTEM.tsv."""

from functools import cache
from itertools import product
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.config import write_config
from binshift.recipe import script
from binshift.recipe.clustering import Experiments
from binshift.recipe.pools import SUFFIXES, ClusteringSettings
from binshift.recipe.tables import write_tsv
from binshift.recipe.talk import SYSTEMS


def main() -> None:
    parser = script.parser(__doc__, "vectors", "backends", "out", jobs=True)
    parser.add_argument("--embedder", required=True, help="its name in the report")
    parser.add_argument("--talk-backends", type=Path, help="of the i-vectors; or skip the talk")
    args = parser.parse_args()
    settings = script.settings("clustering", ClusteringSettings)
    bands = [band for band in SUFFIXES if (args.vectors / band).is_dir()]
    if not bands:
        raise BinshiftError(f"{args.vectors}: has no vectors; run stage 6 first")

    @cache
    def talk(band: str) -> Experiments:
        return Experiments(args.vectors, "ivector.scp", args.talk_backends, band, settings)

    tasks = list(product(["default", *(SYSTEMS if args.talk_backends else ())], bands))
    for system, band in script.progress(script.share(tasks, args), "systems"):
        if system == "default":
            scp = "embedding.scp" if any(args.vectors.glob("*/*/embedding.scp")) else "ivector.scp"
            experiments = Experiments(args.vectors, scp, args.backends, band, settings)
            write_config(args.out / f"{band}.conf", tuned := experiments.tune_default())
            rows = experiments.run_default(tuned)
        else:
            rows = talk(band).run_talk(SYSTEMS[system])
        names = {"embedder": args.embedder, "band": band, "system": system}
        if table := [names | row for row in rows]:
            write_tsv(args.out / "runs" / f"{band}_{system}.tsv", table)


if __name__ == "__main__":
    script.run(main)

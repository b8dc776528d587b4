#!/usr/bin/env python
"""This job's share of the clustering experiments: a row a run, in OUT/runs/BAND_SYSTEM.tsv."""

from functools import cache
from itertools import product
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.config import write_config
from binshift.recipe import script
from binshift.recipe.clustering import Experiments
from binshift.recipe.meanshift_systems import SYSTEMS
from binshift.recipe.pools import SUFFIXES, ClusteringSettings
from binshift.recipe.tables import write_tsv
from binshift.training.backend import Backends, BackendSettings

SCPS = "embedding.scp", "ivector.scp", "xvector.scp"


def main() -> None:
    parser = script.parser(__doc__, "vectors", "out", jobs=True)
    parser.add_argument("--backends", default="", help="trained already, in a folder a band")
    parser.add_argument("--embedder", required=True, help="its name in the report")
    parser.add_argument("--only-default", choices=("true", "false"), default="false")
    args = parser.parse_args()
    settings = script.settings("clustering", ClusteringSettings)
    bands = [band for band in SUFFIXES if (args.vectors / band).is_dir()]
    if not bands:
        raise BinshiftError(f"{args.vectors}: has no folder wide or narrow; see --help")

    @cache
    def experiments(band: str, is_default: bool) -> Experiments:
        """As in Salmun et al. (2016): i-vectors where there are some, and their backend."""
        trainable = args.embedder != "binshift" and (args.vectors / band / "train_short").is_dir()
        stored = Path(args.backends, band) if args.backends and not trainable else None
        if is_default:
            training = script.settings("network_backend", BackendSettings)
            return Experiments(args.vectors, SCPS, stored, training, band, settings)
        scps, training = (*SCPS[1:], SCPS[0]), script.settings("backend", Backends).ivector
        return Experiments(
            args.vectors, scps, stored and stored / "ivector", training, band, settings
        )

    tasks = list(product(["default", *(SYSTEMS if args.only_default == "false" else ())], bands))
    for system, band in script.progress(script.share(tasks, args), "systems"):
        own = experiments(band, system == "default")
        if system == "default":
            write_config(args.out / f"{band}.conf", tuned := own.tune_default())
        rows = own.run_default(tuned) if system == "default" else own.run_system(SYSTEMS[system])
        names = {"embedder": args.embedder, "band": band, "system": system}
        if table := [names | row for row in rows]:
            write_tsv(args.out / "runs" / f"{band}_{system}.tsv", table)


if __name__ == "__main__":
    script.run(main)

#!/usr/bin/env python
"""The bookkeeping behind utils/stages.sh."""

import fcntl
import sys
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.recipe import script
from binshift.recipe.corpora import ownership
from binshift.recipe.settings import check_conf_folders, overrides
from binshift.recipe.stamps import FEATURE_STAGE, Stages

# utils/stages.sh holds these open, so the locks last as long as the run and end with it.
EXP_LOCK, DATA_LOCK = 8, 9


def lock(descriptor: int, folder: Path, shared: bool = False) -> None:
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        raise BinshiftError(f"{folder}: another run is using it; wait, or use another") from None
    except OSError:  # some network file systems have no locks
        print(f"{folder}: can't be locked here, so start only one run on it at a time")


def announce_overrides(confs: list[str]) -> None:
    for name in dict.fromkeys(conf.partition("/")[0] for conf in confs):
        files: dict[str, list[str]] = {}
        for key, base, option in overrides(name):
            shown = f"--{key}={option.text}" + (f" (for {base})" if len(base) < 20 else "")
            files.setdefault(option.place.rpartition(":")[0], []).append(shown)
        for file, changes in files.items():
            print(f"  {file} sets {', '.join(changes)}", file=sys.stderr)


def main() -> None:
    parser = script.parser(__doc__, "data", "exp")
    parser.add_argument("action", choices=["begin", "finish"])
    parser.add_argument("stage", type=int)
    parser.add_argument("--name", default="")
    parser.add_argument("--heading", default="", help="shown if the stage may start")
    parser.add_argument("--corpus", default="")
    parser.add_argument("--after", default="", help="the stages it builds on, such as 4,8")
    parser.add_argument(
        "--conf", default="", help="the settings it reads, such as ubm,changes/sweep.ml"
    )
    args = parser.parse_args()
    stages = Stages(args.data, args.exp, args.corpus)
    if args.action == "finish":
        stages.finish(args.stage)
        return
    lock(EXP_LOCK, args.exp)
    lock(DATA_LOCK, args.data, shared=args.stage > FEATURE_STAGE)
    after = [int(stage) for stage in args.after.split(",") if stage]
    confs = [conf for conf in args.conf.split(",") if conf]
    check_conf_folders()
    if ownership.runs_on_generated_voices(args.data, args.corpus):
        ownership.spare_real_model(args.exp / "model")
    stages.begin(args.stage, args.name, after, confs)
    print(args.heading, file=sys.stderr)
    announce_overrides(confs)


if __name__ == "__main__":
    script.run(main)

#!/usr/bin/env python
"""The bookkeeping behind utils/stages.sh."""

import fcntl
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.recipe import script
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


def main() -> None:
    parser = script.parser(__doc__, "data", "exp")
    parser.add_argument("action", choices=["begin", "finish"])
    parser.add_argument("stage", type=int)
    parser.add_argument("--name", default="")
    parser.add_argument("--corpus", default="")
    parser.add_argument("--after", default="", help="the stages it builds on, such as 4,8")
    parser.add_argument("--conf", default="", help="the settings it reads, such as ubm,features")
    args = parser.parse_args()
    stages = Stages(args.data, args.exp, args.corpus)
    if args.action == "finish":
        stages.finish(args.stage)
        return
    lock(EXP_LOCK, args.exp)
    lock(DATA_LOCK, args.data, shared=args.stage > FEATURE_STAGE)
    after = [int(stage) for stage in args.after.split(",") if stage]
    stages.begin(args.stage, args.name, after, [conf for conf in args.conf.split(",") if conf])


if __name__ == "__main__":
    script.run(main)

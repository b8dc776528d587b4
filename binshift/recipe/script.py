"""The frame of every script in local/: arguments, settings, a job's share, progress, errors."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from binshift.errors import BinshiftError, describe
from binshift.formats.config import build_config
from binshift.recipe.settings import conf_files, conf_options

_PROGRESS_SECONDS = 5


def parser(description: str | None, *paths: str, jobs: bool = False) -> argparse.ArgumentParser:
    """A parser with the named positional paths, and --job and --nj for work that is split."""
    result = argparse.ArgumentParser(description=description)
    for name in paths:
        result.add_argument(name, type=Path)
    if jobs:
        result.add_argument("--job", type=int, default=1, help="this job's number, from 1")
        result.add_argument("--nj", type=int, default=1, help="the number of jobs")
    return result


def share[Item](items: Sequence[Item], args: argparse.Namespace) -> Sequence[Item]:
    """This job's items. It may get none."""
    return items[args.job - 1 :: args.nj]


def settings[Settings](name: str, kind: type[Settings]) -> Settings:
    """From conf/NAME.conf, and the files of that name along BINSHIFT_CONF."""
    return build_config(kind, conf_options(name), ", ".join(map(str, conf_files(name))))


def progress[Item](items: Sequence[Item], what: str) -> Iterator[Item]:
    """The items, with a line such as `progress: 12/80 records` in the log now and then."""
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > _PROGRESS_SECONDS:
            print(f"progress: {done}/{len(items)} {what}", file=sys.stderr, flush=True)
            last = time.monotonic()
        yield item


def run(main: Callable[[], None]) -> None:
    """Call main, and turn bad input into one line and a failing status."""
    try:
        main()
    except (BinshiftError, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {describe(error)}")
    except KeyboardInterrupt:
        sys.exit(130)

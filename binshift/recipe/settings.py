"""The recipe's settings: conf/NAME.conf, under the files of that name along BINSHIFT_CONF.

A later file replaces a value, or with `--name=*0.25` scales it. Sizes that follow the corpus are
scaled, so that an edit in conf/ still counts.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.config import Option, read_options


def conf_folders() -> list[Path]:
    """A colon in a folder's own name is written %3A."""
    folders = os.environ.get("BINSHIFT_CONF", "conf").split(":")
    return [Path(folder.replace("%3A", ":")) for folder in folders]


def conf_files(name: str) -> list[Path]:
    paths = [folder / f"{name}.conf" for folder in conf_folders()]
    return [paths[0], *(path for path in paths[1:] if path.exists())]


def conf_options(name: str) -> dict[str, Option]:
    options: dict[str, Option] = {}
    for path in conf_files(name):
        for key, option in read_options([path]).items():
            is_factor = option.text.startswith("*")
            options[key] = _scaled(options.get(key), option) if is_factor else option
    return options


def overrides(name: str) -> Iterator[tuple[str, str, Option]]:
    """Each option that a later folder changes: its name, its value in the first, and what holds."""
    base = read_options(conf_files(name)[:1])
    for key, option in conf_options(name).items():
        if option.text != (text := base[key].text if key in base else "unset"):
            yield key, text, option


def check_conf_folders() -> None:
    """A misspelt folder or file would be passed over in silence."""
    base, *later = conf_folders()
    for folder in later:
        if not folder.is_dir():
            raise BinshiftError(f"{folder}: no such folder, but BINSHIFT_CONF names it")
        for path in folder.glob("*.conf"):
            if not (base / path.name).exists():
                raise BinshiftError(f"{path}: nothing reads it, since {base} has no such file")


def _scaled(earlier: Option | None, factor: Option) -> Option:
    """Each number of a list is scaled. A whole number stays one, from 1 up."""
    try:
        by, values = float(factor.text[1:]), (earlier.text if earlier else "").split(",")
        scaled = [max(1, round(int(v) * by)) if v.isdecimal() else float(v) * by for v in values]
    except ValueError, OverflowError:
        raise BinshiftError(
            f"{factor.place}: {factor.text} must be a factor, for numbers set in an earlier file"
        ) from None
    return Option(",".join(map(str, scaled)), factor.place)

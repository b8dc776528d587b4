"""What a result came from: the commit, and the settings that differ from that commit's."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from binshift.recipe.settings import conf_files, overrides


def commit() -> str:
    """With `-dirty` after it if tracked files were edited. Empty outside a checkout."""
    return _git("describe", "--always", "--dirty", "--abbrev=12", "--exclude=*").strip()


def changed_settings(confs: Sequence[str]) -> list[str]:
    """Lines such as `ubm --components=16`, for the files that a stage reads."""
    lines = []
    for name in dict.fromkeys(conf.partition("/")[0] for conf in confs):
        diff = _git("diff", "--no-color", "-U0", "HEAD", "--", str(conf_files(name)[0].absolute()))
        old, new = (_options(diff, sign) for sign in "-+")
        values = dict(new.items() - old.items()) | {k: o.text for k, _, o in overrides(name)}
        lines += [f"{name} --{key}={value}" for key, value in sorted(values.items())]
    return lines


def _options(diff: str, sign: str) -> dict[str, str]:
    lines = (line[3:].partition("#")[0] for line in diff.splitlines() if line[:3] == f"{sign}--")
    return {
        key: value.strip() for key, is_set, value in (x.partition("=") for x in lines) if is_set
    }


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(Path(__file__).parent), *arguments]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout
    except FileNotFoundError:
        return ""

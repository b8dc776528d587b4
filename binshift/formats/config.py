"""Kaldi-style `--name=value` files, to and from frozen dataclasses.

A field is a bool, int, float, str, a tuple of those (written with commas), or another dataclass,
whose names are dotted: `--features.num-filters=56`.
"""

import dataclasses
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.text import read_lines

_OPTION = re.compile(r"--([\w.-]+)\s*[=\s]\s*(.*)|--([\w.-]+)")
_BOOLEANS = {"true": True, "false": False}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number such as 0.5"}


class Option(NamedTuple):
    text: str
    place: str  # file and line, for messages


def read_options(paths: Iterable[str | Path]) -> dict[str, Option]:
    """The options by name. As in Kaldi, a later one replaces an earlier one."""
    options = {}
    for path in paths:
        for number, line in read_lines(path):
            if not (line := line.partition("#")[0].strip()):
                continue
            if not (match := _OPTION.fullmatch(line)):
                raise BinshiftError(f"{path}:{number}: expected --name=value, found {line!r}")
            name = (match[1] or match[3]).lower().replace("_", "-")
            options[name] = Option(match[2] if match[1] else "true", f"{path}:{number}")
    return options


def read_config[Settings](kind: type[Settings], *paths: str | Path) -> Settings:
    """Settings from the files, over the dataclass's defaults. An unknown name is an error."""
    return build_config(kind, read_options(paths), ", ".join(map(str, paths)))


def build_config[Settings](
    kind: type[Settings], options: dict[str, Option], source: str
) -> Settings:
    """The same from options already read. `source` names them in messages."""
    options = dict(options)
    try:
        settings = _build(kind, options, "")
    except ValueError as error:  # a missing value, or the dataclass's own checks
        raise BinshiftError(f"{source}: {error}") from None
    for name, option in options.items():
        raise BinshiftError(f"{option.place}: there is no option --{name}")
    return settings


def options_of(settings: Any, prefix: str = "") -> dict[str, Option]:
    return {name: Option(text, "the defaults") for name, text in _items(settings, prefix)}


def write_config(path: str | Path, settings: Any) -> None:
    write_text(path, "".join(f"--{name}={text}\n" for name, text in _items(settings, "")))


def _build(kind: Any, options: dict[str, Option], prefix: str) -> Any:
    values = {}
    types = get_type_hints(kind)
    for field in dataclasses.fields(kind):
        name = prefix + field.name.replace("_", "-")
        if dataclasses.is_dataclass(types[field.name]):
            _fill_defaults(options, field.default, f"{name}.")
            values[field.name] = _build(types[field.name], options, f"{name}.")
        elif name in options:
            values[field.name] = _parse(types[field.name], name, options.pop(name))
        elif field.default is field.default_factory is dataclasses.MISSING:
            raise ValueError(f"--{name} is missing")
    return kind(**values)


def _fill_defaults(options: dict[str, Option], default: Any, prefix: str) -> None:
    """A section's default instance supplies the values that the files leave out."""
    if default is not dataclasses.MISSING:
        options.update(options_of(default, prefix) | options)


def _parse(kind: Any, name: str, option: Option) -> Any:
    text = option.text.strip("\"'")
    if get_origin(kind) is tuple:
        parts = re.findall(r"[^,;\s]+", text)
        return tuple(_parse(get_args(kind)[0], name, Option(part, option.place)) for part in parts)
    try:
        value = _BOOLEANS[text.lower()] if kind is bool else kind(text)
        if kind is float and math.isnan(value):
            raise ValueError
    except KeyError, ValueError:
        message = f"--{name} must be {_EXPECTED.get(kind, kind.__name__)}, not {text!r}"
        raise BinshiftError(f"{option.place}: {message}") from None
    return value


def _items(settings: Any, prefix: str) -> Iterator[tuple[str, str]]:
    for field in dataclasses.fields(settings):
        name, value = prefix + field.name.replace("_", "-"), getattr(settings, field.name)
        if dataclasses.is_dataclass(value):
            yield from _items(value, f"{name}.")
        elif isinstance(value, tuple):
            yield name, ",".join(map(str, value))
        else:
            yield name, str(value).lower() if isinstance(value, bool) else str(value)

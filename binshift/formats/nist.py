"""What NIST's RTTM and UEM files share: lines of fields, comments, and times in seconds."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.text import read_lines

MAX_SECONDS = 4e9  # room for Unix times, while sums of microseconds stay exact
_COMMENT_MARKS = ";#"
_QUOTED_CHARACTERS = 200


def read_records[Record](
    path: str | Path, parse: Callable[[list[str]], Record | None]
) -> Iterator[Record]:
    """`parse(fields)` of each line. A ValueError from it is reported with the line."""
    for number, line in read_lines(path):
        line = line.lstrip("\ufeff \t")  # files joined with cat keep their byte order marks
        if ";;" in line:
            line = line.partition(" ;;")[0].partition("\t;;")[0]
        if not line or line[0] in _COMMENT_MARKS:
            continue
        try:
            record = parse(line.split())
        except ValueError as error:
            raise BinshiftError(
                f"{path}:{number}: {error}: {line[:_QUOTED_CHARACTERS]!r}"
            ) from None
        if record is not None:
            yield record


def parse_seconds(text: str, what: str) -> float:
    try:
        seconds = float(text.removesuffix("*"))  # NIST stars the times that are estimates
    except ValueError:
        raise ValueError(f"the {what} must be in seconds, written like 12.5") from None
    if not 0 <= seconds <= MAX_SECONDS:
        raise ValueError(f"the {what} must be from 0 to {MAX_SECONDS:.0e} seconds")
    return seconds


def read_collection[Record](
    path: Path, kind: str, read: Callable[[Path], Mapping[str, Record]]
) -> dict[str, Record]:
    """The recordings of one file, of a folder, or of a list of files; `kind` is rttm or uem."""
    recordings: dict[str, Record] = {}
    sources: dict[str, Path] = {}
    for file in collection_files(path, kind):
        for name, content in read(file).items():
            if sources.setdefault(name, file) != file:
                raise BinshiftError(
                    f"{file}: recording {name} is also in {sources[name]}; "
                    "remove one, or join them if they are parts of one whole"
                )
            recordings[name] = content
    return recordings


def collection_files(path: Path, kind: str) -> list[Path]:
    def is_named_so(name: str) -> bool:
        return f".{Path(name).name}".lower().endswith(f".{kind}")  # x.rttm, or Kaldi's bare rttm

    if path.is_dir():
        if (path / kind).is_file():  # a Kaldi data directory, whose splits repeat its lines
            return [path / kind]
        files = [file for file in sorted(path.rglob("[!.]*")) if is_named_so(file.name)]
        if files := [file for file in files if not file.is_dir()]:
            return files
        raise BinshiftError(f"{path}: no .{kind} files in this folder")
    if path.is_file():  # a pipe can be read only once, so it is never taken for a list
        lines = (line for _, line in read_lines(path) if line[0] not in _COMMENT_MARKS)
        if is_named_so(first := next(lines, "")):
            return [Path(line) for line in [first, *lines]]
    return [path]

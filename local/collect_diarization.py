#!/usr/bin/env python
"""Join the jobs' results in PARTS into OUT/SET/rttm, and the data directory OUT/SET/subsegments.

The other runs go to OUT/SET/variants. With --check, it only makes sure that the sets may be scored.
"""

from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.archive import ArchiveWriter, ScpTable
from binshift.formats.datadir import DataDir, parse_segment, read_datadir, write_datadir
from binshift.formats.datadir_checks import check_datadir
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.formats.table import read_table
from binshift.recipe import script
from binshift.recipe.sets import shared_recordings


def check(folders: list[Path]) -> None:
    errors = [p.message for folder in folders for p in check_datadir(folder) if p.level == "error"]
    for message in errors or shared_recordings(folders[0].parent):
        raise BinshiftError(message)


def collect_subsegments(folder: Path, parts: Path, out: Path) -> None:
    rows = (row for part in parts.glob("segments.*") for row in read_table(part).items())
    segments = {key: parse_segment(text) for key, text in rows}
    utt2spk, wav = {key: own.recording for key, own in segments.items()}, read_datadir(folder).wav
    write_datadir(out, DataDir({name: wav[name] for name in utt2spk.values()}, utt2spk, segments))
    tables = [ScpTable(part) for part in parts.glob("embedding.*.scp")]
    holders = {key: table for table in tables for key in table}
    with ArchiveWriter(out / "embedding.ark", out / "embedding.scp") as writer:
        for key in sorted(holders):
            writer.write(key, holders[key][key])


def main() -> None:
    parser = script.parser(__doc__, "parts", "out")
    parser.add_argument("dirs", type=Path, nargs="+")
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    if args.check:
        check(args.dirs)
        return
    for folder in args.dirs:
        parts, out = args.parts / folder.name, args.out / folder.name
        collect_subsegments(folder, parts, out / "subsegments")
        for run in (parts / "runs").iterdir():
            turns = {k: v for part in run.glob("rttm.*") for k, v in read_rttm(part).items()}
            write_rttm(out / ("rttm" if run.name == "rttm" else f"variants/{run.name}"), turns)


if __name__ == "__main__":
    script.run(main)

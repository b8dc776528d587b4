"""Telling the lists that the recipe wrote, which it may replace, from those of the user.

A directory that the recipe wrote holds a note of where its lists came from and of their checksums.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.config import read_options
from binshift.formats.datadir_files import ALL_FILES, COMPUTED_FILES, LIST_FILES, new_backup
from binshift.formats.ownership import file_digest
from binshift.formats.table import read_rows
from binshift.recipe import outputs
from binshift.recipe.sets import MOODS

NOTE = ".origin"
SYNTHETIC = "synthetic"
SPLICED = "spliced"  # what stage 1 makes from the corpus
LIBRISPEECH = "librispeech"
GENERATED_AUDIO = ".generated"

SPEAKER_SETS = ("train", "dev", "test")
SOUND_SETS = ("noise", "music", "rooms")


def corpus_origin(corpus: str) -> str:
    """One spelling for each value of --corpus. A folder of that name comes before a name."""
    is_name = corpus in (SYNTHETIC, LIBRISPEECH) and not Path(corpus).is_dir()
    return corpus if is_name else str(Path(corpus).expanduser().resolve())


def source_folders(data: Path) -> list[Path]:
    """The directories of stage 0 that exist."""
    folders = [data / name for name in (*SPEAKER_SETS, *SOUND_SETS, MOODS)]
    folders += sorted(data.glob("conv_*"))
    return [folder for folder in folders if checksums(folder) or origin(folder)]


def given_folders(data: Path) -> list[Path]:
    """Those of them that came from a corpus or from the user, rather than from stage 1."""
    return [folder for folder in source_folders(data) if not needs_splicing(folder)]


def checksums(folder: Path) -> dict[str, str]:
    paths = (folder / name for name in LIST_FILES)
    return {p.name: file_digest(p) for p in paths if p.is_file()}


def origin(folder: Path) -> str | None:
    """Where the recipe took these lists from; None if they are the user's."""
    return _read_note(folder).get("origin")


def is_untouched(folder: Path) -> bool:
    """The recipe wrote these lists, or was stopped while writing them, and no one edited them."""
    note = _read_note(folder)
    return bool(note) and note.get("checksums") in (None, checksums(folder))


def needs_splicing(folder: Path) -> bool:
    """There are no lists here, or only those that an earlier stage 1 made."""
    return not checksums(folder) or (origin(folder) == SPLICED and is_untouched(folder))


@contextmanager
def writing_lists(folder: Path, source: str) -> Iterator[None]:
    """Empty a directory of its lists, and note those that the block writes as the recipe's."""
    _clear(folder, source)
    yield
    _write_note(folder, source, checksums(folder))


def remove_lists(folder: Path) -> None:
    _clear(folder, origin(folder) or "")
    (folder / NOTE).unlink()
    if any(folder.iterdir()):  # not ours to delete, but later stages must not take it for a set
        folder.rename(new_backup(folder.parent) / folder.name)
    else:
        folder.rmdir()


def check_computed(folder: Path) -> None:
    """Features go with the lists, so those too must be the recipe's."""
    outputs.check(folder / name for name in COMPUTED_FILES)


def is_generated(folder: Path) -> bool:
    wav = folder / "wav.scp"
    return wav.exists() and any(f"/{GENERATED_AUDIO}/" in row.value for row in read_rows(wav))


def runs_on_generated_voices(data: Path, corpus: str) -> bool:
    if corpus:
        return corpus_origin(corpus) == SYNTHETIC
    return not checksums(data / "train") or is_generated(data / "train")


def spare_real_model(model: Path) -> None:
    if (conf := model / "model.conf").exists():
        synthetic = read_options([conf]).get("synthetic")
        if synthetic is None or synthetic.text != "true":
            raise BinshiftError(
                f"{model}: is not a model of generated voices, and a run on them would replace"
                " it; use another --exp, or name your --corpus"
            )


def _clear(folder: Path, source: str) -> None:
    check_computed(folder)
    _write_note(folder, source, None)
    for name in ALL_FILES:
        (folder / name).unlink(missing_ok=True)


def _write_note(folder: Path, source: str, sums: dict[str, str] | None) -> None:
    note = {"set": folder.name, "origin": source, "checksums": sums}
    write_text(folder / NOTE, json.dumps(note, indent=1) + "\n")


def _read_note(folder: Path) -> dict[str, Any]:
    try:
        note = json.loads((folder / NOTE).read_bytes())
    except FileNotFoundError, NotADirectoryError, ValueError:
        return {}
    # A directory copied under another name, or linked from elsewhere, is the user's doing.
    is_ours = isinstance(note, dict) and note.get("set") == folder.name and not folder.is_symlink()
    return note if is_ours else {}

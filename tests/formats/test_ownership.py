import shutil
from pathlib import Path

import pytest

from binshift.errors import BinshiftError
from binshift.formats.ownership import check_replaceable, owned_path, recorded_key


def write(path, text, key="", overwrite=False):
    with owned_path(path, key, overwrite) as temporary:
        temporary.write_text(text)


def test_own_files_are_replaced_also_in_a_copied_folder(tmp_path):
    write(tmp_path / "a" / "x", "one", "first")
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copy)
    path = tmp_path / "b" / "x"
    assert recorded_key(path) == "first"
    write(path, "two", "second")
    assert (path.read_text(), recorded_key(path)) == ("two", "second")


def test_an_edit_while_writing_is_kept(tmp_path):
    write(path := tmp_path / "x", "one")
    with pytest.raises(BinshiftError, match="x: was edited"), owned_path(path) as temporary:
        temporary.write_text("two")
        path.write_text("One")
    assert path.read_text() == "One"
    write(path, "two", overwrite=True)
    assert path.read_text() == "two"


def test_a_kill_between_record_and_file_disowns_nothing(tmp_path, monkeypatch):
    write(path := tmp_path / "x", "one", "first")
    replace = Path.replace

    def killed_at_the_file(source, target):
        if target == path:
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(Path, "replace", killed_at_the_file)
    with pytest.raises(KeyboardInterrupt):
        write(path, "two", "second")
    assert (path.read_text(), recorded_key(path)) == ("one", "first")


@pytest.mark.parametrize("damage", [b"", b"[]", b"\xff"])
def test_a_damaged_record_protects_the_file(tmp_path, damage):
    write(path := tmp_path / "x", "one")
    next(tmp_path.glob(".binshift/*")).write_bytes(damage)
    with pytest.raises(BinshiftError, match="x: is not binshift's"):
        check_replaceable([path])


def test_a_link_is_the_users(tmp_path):
    (tmp_path / "x").symlink_to("nowhere")
    with pytest.raises(BinshiftError, match="--overwrite"):
        check_replaceable([tmp_path / "x"])

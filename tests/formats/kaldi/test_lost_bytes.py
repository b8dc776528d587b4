"""Files that are missing, partly zeros, or can't be written whole."""

import re
import resource
import shutil
from contextlib import contextmanager

import numpy as np
import pytest

from binshift.errors import BinshiftError, describe
from binshift.formats.archive import ArchiveWriter, read_model_ark, read_scp, write_ark
from binshift.formats.atomic import write_text
from binshift.formats.audio import write_wav
from binshift.formats.kaldi_plda import read_plda, write_plda
from binshift.model import BUNDLED, load_model

PARTS = sorted(
    str(path.relative_to(BUNDLED))
    for path in BUNDLED.rglob("*")
    if path.suffix == ".ark" or path.name == "plda"
)


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("part", PARTS)
def test_a_part_that_is_missing_or_half_zeros_is_named(tmp_path, part):
    data, path = (BUNDLED / part).read_bytes(), tmp_path / "part"
    read = read_plda if part.endswith("plda") else read_model_ark
    with pytest.raises(BinshiftError, match="part: No such file"):
        read(path)
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    with pytest.raises(BinshiftError, match="part: "):
        read(path)


@pytest.mark.parametrize("part", ["speech.ark", "wide/variability.ark", "wide/projection.ark"])
def test_a_model_with_a_zeroed_part_is_refused(tmp_path, part):
    path = shutil.copytree(BUNDLED, tmp_path / "model") / part
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    with pytest.raises(BinshiftError, match=re.escape(part)):
        load_model(tmp_path / "model").speaker_model(False)


@pytest.mark.parametrize("size", [20, 200])  # The first fits a buffer, and fails only on closing.
@pytest.mark.parametrize(
    "write",
    [
        lambda path, values: write_text(path, "x" * values.size * 4),
        lambda path, values: write_ark(path, {"a": values}),
        lambda path, values: write_wav(path, values.ravel()),
        lambda path, values: write_plda(path, values[0], values, values[0]),
    ],
)
def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path, write, size):
    (path := tmp_path / "result").write_text("old")
    with full_disk(), pytest.raises(OSError) as caught:
        write(path, np.ones((size, size), np.float32))
    assert describe(caught.value) == f"{path}: File too large"
    assert [one.read_text() for one in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("size", [200, 20_000])
def test_of_two_open_archives_the_full_one_is_named_and_its_list_kept(tmp_path, size):
    ark, scp = tmp_path / "a.ark", tmp_path / "a.scp"
    write_ark(ark, {"old": np.ones(2)}, scp)
    with full_disk(), pytest.raises(OSError) as caught:  # noqa: SIM117
        with ArchiveWriter(ark, scp) as first, ArchiveWriter(tmp_path / "b.ark"):
            first.write("new", np.ones(size))
    assert caught.value.filename == str(ark)
    assert list(dict(read_scp(scp))) == ["old"]

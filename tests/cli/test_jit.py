"""Kernels compile once, wherever the package is installed."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import sys
import numpy as np
from binshift.core.jit import kernel

@kernel
def double(values):
    return values + values.max()

print(double(np.ones(1)), sum(double.stats.cache_misses.values()), "numba.np.linalg" in sys.modules)
"""
COMPILED, LOADED = "[2.] 1 True", "[2.] 0 False"


def run(folder, home):
    if not (folder / "script.py").exists():
        (folder / "script.py").write_text(SCRIPT)
    places = {"HOME": home, "XDG_CACHE_HOME": home, "TMPDIR": folder, "NUMBA_CACHE_DIR": ""}
    env = os.environ | {name: str(place) for name, place in places.items()}
    words = [sys.executable, folder / "script.py"]
    return subprocess.check_output(words, env=env, text=True).strip()


@pytest.mark.parametrize("read_only", [[], ["__pycache__"], ["__pycache__", "home"]])
def test_the_second_run_loads_without_the_compiler(tmp_path, read_only):
    for name in read_only:
        (tmp_path / name).touch()  # A file in a folder's place stops even root.
    assert [run(tmp_path, tmp_path / "home") for _ in range(2)] == [COMPILED, LOADED]


def test_a_folder_that_others_can_write_is_not_used(tmp_path):
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    (folder := tmp_path / f"binshift-kernels-{os.getuid()}").mkdir()
    folder.chmod(0o777)
    assert run(tmp_path, tmp_path / "home") == COMPILED
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("files", "damage"),
    [
        ("*.nbi", lambda data: b""),
        ("*.nbc", lambda data: b""),
        ("*.nbc", lambda data: data[:1000] + bytes(500) + data[1500:]),
    ],
)
def test_a_damaged_cache_file_is_compiled_again(tmp_path, files, damage):
    run(tmp_path, tmp_path)
    (path,) = (tmp_path / "__pycache__").glob(files)
    path.write_bytes(damage(path.read_bytes()))
    assert [run(tmp_path, tmp_path) for _ in range(2)] == [COMPILED, LOADED]

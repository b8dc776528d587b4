import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """Real speech and other tools' files, kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("needs ../shared, which holds real speech and other tools' files")
    return folder


@pytest.fixture(scope="session")
def program():
    """program("sctk") gives an outside program's path, or skips the test."""

    def find(name):
        return shutil.which(name) or pytest.skip(f"needs {name} on PATH")

    return find


@pytest.fixture(scope="session")
def recipe_run(root, tmp_path_factory):
    """The folder, with a space in its path, of data/ and exp/ from one run on generated voices."""
    folder = tmp_path_factory.mktemp("a recipe")
    command = [root / "run.sh", "--data", folder / "data", "--exp", folder / "exp"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr[-3000:]
    return folder

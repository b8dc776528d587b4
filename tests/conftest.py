import shutil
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

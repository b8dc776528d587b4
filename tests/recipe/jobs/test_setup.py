import re
import shutil
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PYTHON = """#!/bin/bash
if [[ $1 == -c ]]; then [[ ! -e old ]]; else echo "${@: -1}" && [[ ! -e offline ]]; fi
"""


def pinned(path):
    return dict(re.findall(r"^([a-z0-9-]+)==(\S+)$", path.read_text(), re.MULTILINE))


@pytest.fixture
def checkout(root, tmp_path):
    """A checkout whose .venv has a Python that notes what it is asked to install."""
    folder = tmp_path / "a checkout"
    locks = "requirements.lock", "requirements-dev.lock"
    for name in ("utils/setup.sh", ".python-version", "pyproject.toml", *locks):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, folder / name)
    (folder / ".venv/bin").mkdir(parents=True)
    (folder / ".venv/bin/pip3").touch()
    (folder / ".venv/bin/python").write_text(PYTHON)
    (folder / ".venv/bin/python").chmod(0o755)
    return folder


def installs(folder, *options):
    result = subprocess.run([folder / "utils/setup.sh", *options], capture_output=True, text=True)
    return [line for line in result.stderr.splitlines() if " " not in line], result.returncode


def test_the_locks_satisfy_pyproject(root):
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    recipe = pinned(root / "requirements.lock")
    everything = recipe | pinned(root / "requirements-dev.lock")
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    for lines, lock in ((project["dependencies"], recipe), (extras, everything)):
        for requirement in map(Requirement, lines):
            assert lock[canonicalize_name(requirement.name)] in requirement.specifier


def test_only_what_changed_is_installed(checkout):
    assert installs(checkout) == (["requirements.lock", "."], 0)
    assert installs(checkout) == ([], 0)
    assert installs(checkout, "--dev") == (["requirements-dev.lock"], 0)
    (checkout / "requirements.lock").write_text("numpy==2.0.0\n")
    assert installs(checkout, "--dev") == (["requirements.lock"], 0)
    assert installs(checkout.rename(checkout.with_name("moved"))) == (["requirements.lock", "."], 0)


def test_a_failed_install_is_tried_again(checkout):
    (checkout / "offline").touch()
    assert installs(checkout) == (["requirements.lock"], 1)
    (checkout / "offline").unlink()
    assert installs(checkout) == (["requirements.lock", "."], 0)


def test_an_environment_of_an_earlier_python_is_refused_and_kept(checkout):
    (checkout / "old").touch()
    result = subprocess.run([checkout / "utils/setup.sh"], capture_output=True, text=True)
    assert result.returncode == 1 and "remove it" in result.stderr
    assert (checkout / ".venv/bin/python").read_text() == PYTHON

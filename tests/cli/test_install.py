"""The package works when installed outside the checkout, from a wheel and from a git URL.

pip needs its index here, for the build tools. The dependencies are borrowed from the running
environment, unless BINSHIFT_FULL_INSTALL is set: then the git installation fetches its own.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

import binshift
from binshift.formats.rttm import format_rttm


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(root, program, tmp_path_factory):
    """A repository of the files that git would keep, as they are now."""
    git, folder = program("git"), tmp_path_factory.mktemp("clone")
    if not (root / ".git").exists():
        pytest.skip("needs a git checkout")
    names = run(git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=root)
    for name in filter(lambda name: (root / name).is_file(), names.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, folder / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "test"]):
        run(git, *words, cwd=folder)
    return folder


def install(folder, requirement, with_dependencies):
    """A new environment with the package in it; its site-packages."""
    venv.create(folder, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", folder / "bin" / "python")
    run(*pip, "install", *([] if with_dependencies else ["--no-deps"]), requirement)
    (packages,) = folder.glob("lib/python*/site-packages")
    if not with_dependencies:
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def test_a_wheel_holds_the_whole_package_and_runs_read_only(clone, talk_wav):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", clone)
    (wheel,) = Path("dist").glob("*.whl")
    tracked = set(run("git", "ls-files", "binshift", cwd=clone).splitlines())
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name
    } == tracked

    packages = install(Path("an env").absolute(), wheel, with_dependencies=False)
    for cache in list(packages.glob("binshift/**/__pycache__")):
        shutil.rmtree(cache)
        cache.touch()  # A file in a folder's place stops even root.
    env = os.environ | {"XDG_CACHE_HOME": str(Path("cache").absolute()), "NUMBA_DEBUG_CACHE": "1"}
    first, second = (run("an env/bin/binshift", "diarize", talk_wav, env=env) for _ in range(2))
    assert "data saved" in first and "data saved" not in second
    turns = "".join(line for line in second.splitlines(True) if not line.startswith("[cache]"))
    assert turns and turns == format_rttm("talk", binshift.diarize(talk_wav))


def test_from_a_git_url(clone, talk_wav):
    install(Path("env").absolute(), f"git+{clone.as_uri()}", "BINSHIFT_FULL_INSTALL" in os.environ)
    Path("talk.rttm").write_text(run("env/bin/binshift", "diarize", talk_wav))
    assert Path("talk.rttm").read_text().startswith("SPEAKER talk 1 ")
    assert '"der": 0' in run("env/bin/binshift", "score", "talk.rttm", "talk.rttm", "--json")

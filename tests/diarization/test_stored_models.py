"""The models of earlier releases, taken from the repository's history, open whole."""

import subprocess

import pytest

# For each format: its release, and what that release's own code made of `generated_talk`.
RELEASES = {1: "a3ebf30"}


@pytest.fixture(scope="module", params=RELEASES)
def stored(request, root, program, tmp_path_factory):
    tree = f"{RELEASES[request.param]}:binshift/bundled"
    archive = subprocess.run([program("git"), "archive", tree], cwd=root, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("model")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    return folder

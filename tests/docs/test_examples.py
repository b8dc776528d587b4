"""Runs each page's `python` and `sh` blocks in order, among the files of conftest.py."""

import re
import shlex
import shutil
import subprocess
import textwrap

import pytest
from manual import FENCE, PAGES, read

from binshift.cli.main import parse_arguments

# A shell line is not run if it installs, downloads, or starts the whole recipe or the tests;
# or if it starts with an outside program that is absent, and then the page is reported as skipped.
TOO_BIG = re.compile(r"pip install|--accurate|--embedder|run\.sh(?!.*--stop-stage 0)")
OUTSIDE = re.compile(r"(ffmpeg|sox|sbatch|feat-to-len|copy-vector|ivector-\S+) ")

# Copied from the recipe's run on generated voices, for the pages that name them.
FROM_RECIPE = ("data/conv_test", "data/dev_short", "exp/ivectors/wide/dev_short", "exp/model")


def examples(page):
    """Each block's language, its code, and the line of the page on which that starts."""
    text = read(page)
    return [
        (block["language"], textwrap.dedent(block["code"]), text.count("\n", 0, block.start()) + 2)
        for block in FENCE.finditer(text)
        if block["language"] in ("python", "sh")
    ]


def run_shell(code, place):
    """Returns the absent programs."""
    script, absent = [". ./path.sh"], set()
    for line in code.replace("\\\n", " ").splitlines():
        if TOO_BIG.search(line.partition(" # ")[0]):
            if line.startswith("binshift "):
                parse_arguments(shlex.split(line, comments=True)[1:])
        elif (outside := OUTSIDE.match(line)) and not shutil.which(outside[1]):
            absent.add(outside[1])
        else:
            script.append(line)
    command = ["bash", "-euxo", "pipefail", "-c", "\n".join(script)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert result.returncode == 0, f"{place}\n{result.stderr[-3000:]}"
    return absent


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)])
def test_the_examples_run(page, root, scratch, request):
    variables, absent = {}, set()
    for language, code, line in examples(page):
        for path in FROM_RECIPE:
            if path in code and not (scratch / path).exists():
                shutil.copytree(request.getfixturevalue("recipe_run") / path, scratch / path)
        if language == "python":
            exec(compile("\n" * (line - 1) + code, root / page, "exec"), variables)
        else:
            absent |= run_shell(code, f"{page}:{line}")
    if absent:
        pytest.skip(f"{page} ran, except for the lines that need {', '.join(sorted(absent))}")


@pytest.mark.parametrize("page", PAGES)
def test_no_example_escapes_under_another_language(page):
    languages = {block["language"] for block in FENCE.finditer(read(page))}
    assert languages <= {"python", "sh", "json", "text", ""}

"""Side-by-side timing, and the table that every benchmark prints.

A benchmark is tests/bench/bench_<name>.py with a `main()`; `tests/bench/run.sh [NAME...]` runs
them with one thread each:

    def main():
        ours, peer = race(lambda: mfcc(samples), command("compute-mfcc-feats", ...))
        print_table("MFCC", [speedup("an hour", ours, "Kaldi", peer, at_least=2)])
"""

import importlib
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPUS = Path(os.environ.get("BINSHIFT_CORPUS", ROOT.parent / "shared" / "corpus"))
BINSHIFT = (sys.executable, "-m", "binshift")

# A small go-between, since a process's peak memory starts from its parent's.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status)
"""


class MissingPeerError(Exception):
    """A benchmark lacks a program or data; the others still run."""


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


def need_program(name):
    """The path of a program on PATH, such as one of Kaldi's."""
    if path := shutil.which(name):
        return path
    raise MissingPeerError(f"{name} is not on PATH")


def need_corpus():
    if CORPUS.is_dir():
        return CORPUS
    raise MissingPeerError(f"no corpus in {CORPUS}; set BINSHIFT_CORPUS")


def measure(*words, stdin=None):
    """Run a program to its end; its wall time, CPU time and peak memory."""
    return Usage(*map(float, _run([sys.executable, "-S", "-c", METER, *words], stdin).split()))


def command(*words):
    """A program as a contender for `race`."""
    return lambda: _run(words, stdout=subprocess.DEVNULL)


def on_threads(count, *words):
    """A contender that may use this many threads."""
    return command("env", f"OMP_NUM_THREADS={count}", *words)


def _run(words, stdin=None, stdout=subprocess.PIPE):
    done = subprocess.run(list(map(str, words)), stdin=stdin, stdout=stdout, stderr=subprocess.PIPE)
    if done.returncode:
        raise RuntimeError(f"a program failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
    return done.stdout


def race(*contenders, repeats=3):
    """Each callable's best wall time. They take turns, so that a busy spell hits them alike."""
    best = [float("inf")] * len(contenders)
    for _ in range(repeats):
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def speedup(what, ours, peer_name, peer, at_least=None):
    """A row for our time against a peer's."""
    measured = f"{peer / ours:,.2f} times as fast: {ours:.3g} s, {peer_name} {peer:.3g} s"
    if at_least is None:
        return Row(what, measured)
    return Row(what, measured, f"{at_least:,g} times or more", peer / ours >= at_least)


def at_most(what, value, limit, unit):
    """A row for a figure with a ceiling."""
    return Row(what, f"{value:,.4g} {unit}", f"{limit:,g} or less", value <= limit)


def print_table(title, rows):
    print(f"\n## {title}\n\n| | measured | target | met |\n|---|---|---|---|")
    for row in rows:
        verdict = {True: "yes", False: "NO", None: ""}[row.met]
        print(f"| {row.what} | {row.measured} | {row.target} | {verdict} |", flush=True)


def run(name):
    if not Path(__file__).with_name(f"bench_{name}.py").exists():
        sys.exit(f"there is no tests/bench/bench_{name}.py")
    try:
        importlib.import_module(f"bench_{name}").main()
    except MissingPeerError as reason:
        print(f"\n{name}: skipped, {reason}")

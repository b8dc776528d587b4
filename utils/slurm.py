#!/usr/bin/env python
"""Run jobs as a Slurm array, and wait for them.

usage: utils/slurm.py [--mem 4G] [--num-threads N] [--max-jobs-run N] [JOB=1:N] LOG COMMAND...
 e.g.: utils/slurm.py --mem 2G --time 30 JOB=1:4 exp/log/hello.JOB.log echo I am job JOB

Any other `--name value` goes to sbatch. The first job to fail cancels the array, as does Ctrl-C.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.recipe.jobs import (
    JobArray,
    Progress,
    describe_status,
    job_failure,
    launch,
    log_tail,
    logged_status,
)

LOG_POLL_SECONDS = 0.3
CANCEL_SECONDS = 60  # a task on a node that is down may never go
QUEUE_POLL_SECONDS = 15  # a job is lost after two polls, since its log may be slow to cross NFS


def array_name(array: JobArray) -> str:
    """The same for every run of one step in one folder, and for nothing else."""
    digest = hashlib.sha256(os.fsencode(Path(array.log_pattern).absolute())).hexdigest()
    return f"binshift-{digest[:12]}"


def slurm_output(array: JobArray, job: int | str) -> Path:
    """Where Slurm's own messages go, such as that the time ran out."""
    return array.log(array.jobs[0]).absolute().parent / "q" / f"{array_name(array)}.{job}.log"


def submit(array: JobArray) -> None:
    # Each task is one job of the local launcher, which writes the log and its footer.
    local = [sys.executable, str(Path(__file__).absolute().with_name("run.py"))]
    task = f'{array.variable}="$SLURM_ARRAY_TASK_ID"' if array.variable else ""
    command = f"{shlex.join(local)} {task} {shlex.join([array.log_pattern, *array.words])}"

    output = slurm_output(array, "%a")
    output.parent.mkdir(exist_ok=True)
    at_once = array.number_option("max-jobs-run", len(array.jobs))
    options = {
        "export": "ALL",
        "cpus-per-task": array.number_option("num-threads", 1),
        **{k: v for k, v in array.options.items() if k not in ("num-threads", "max-jobs-run")},
        "job-name": array_name(array),
        "array": f"{array.jobs[0]}-{array.jobs[-1]}%{at_once}",
        "output": f"{str(output.parent).replace('%', '%%')}/{output.name}",
    }
    result = subprocess.run(
        [
            "sbatch",
            *(f"--{name}={value}" if value else f"--{name}" for name, value in options.items()),
        ],
        input=f"#!/bin/sh\nexec {command}\n",
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise BinshiftError(f"sbatch refused the jobs: {' '.join(result.stderr.split())}")


def own_jobs(array: JobArray) -> list[str]:
    """What tells squeue and scancel which jobs are the array's, and on which clusters."""
    clusters = [f"--clusters={v}" for k, v in array.options.items() if k in ("cluster", "clusters")]
    return [f"--user={os.getuid()}", f"--name={array_name(array)}", *clusters]


def queued_jobs(array: JobArray) -> set[int] | None:
    """The tasks that Slurm still has, or None if it doesn't answer just now."""
    # Without --all, it leaves out hidden partitions.
    command = ["squeue", "--all", "--noheader", "--array", "--format=%K", *own_jobs(array)]
    result = subprocess.run(command, capture_output=True, text=True)
    lines = map(str.strip, result.stdout.splitlines())  # a cluster's name may have a line too
    return None if result.returncode else {int(line) for line in lines if line.isdecimal()}


def cancel(array: JobArray) -> None:
    """Also waits for the tasks to go, so that none writes a file after this."""
    if queued_jobs(array) != set():
        subprocess.run(["scancel", *own_jobs(array)], capture_output=True)
    deadline = time.monotonic() + CANCEL_SECONDS
    while queued_jobs(array) and time.monotonic() < deadline:
        time.sleep(LOG_POLL_SECONDS)


def failure(array: JobArray, job: int, cause: str) -> BinshiftError:
    # Apart from the local launcher's report of the log, which is shown anyway.
    said = [
        line
        for line in log_tail(slurm_output(array, job))
        if not line.startswith(("run.py: job", " "))
    ]
    return job_failure(job, cause + "".join(f" ({line})" for line in said[-1:]), array.log(job))


def wait(array: JobArray) -> None:
    unfinished, unlisted = set(array.jobs), set[int]()
    polled = time.monotonic()
    with Progress(array) as progress:
        while unfinished:
            progress.show(len(array.jobs) - len(unfinished), min(unfinished))
            time.sleep(LOG_POLL_SECONDS)
            for job in sorted(unfinished):
                if status := logged_status(array.log(job)):
                    raise failure(array, job, describe_status(status))
                if status == 0:
                    unfinished.remove(job)
            if time.monotonic() - polled > QUEUE_POLL_SECONDS:
                polled = time.monotonic()
                queued = queued_jobs(array)
                gone = set() if queued is None else unfinished - queued
                if lost := gone & unlisted:
                    raise failure(array, min(lost), "left Slurm's queue without finishing")
                unlisted = gone


def run(array: JobArray) -> None:
    if not shutil.which("sbatch"):
        raise BinshiftError("sbatch is not on PATH; without Slurm, use utils/run.py in cmd.sh")
    cancel(array)  # left by a launcher that was killed outright
    array.clear_logs()
    try:
        submit(array)
        wait(array)
    except BaseException:
        cancel(array)
        raise


if __name__ == "__main__":
    launch(run, __doc__)

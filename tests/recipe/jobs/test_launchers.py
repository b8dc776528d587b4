import fcntl
import signal
import subprocess

import pytest

from binshift.errors import BinshiftError
from binshift.recipe.jobs import parse_jobs

# Holds a lock for as long as it lives, and is a grandchild of the job's shell.
SLEEPER = [
    *("python", "-c"),
    "import fcntl, time; f = open('held', 'w'); fcntl.flock(f, 2); open('up', 'w'); time.sleep(60)",
    *("|", "cat"),
]


@pytest.fixture(params=["run.py", "slurm.py"])
def launcher(request, root):
    if request.param == "slurm.py":
        request.getfixturevalue("slurm")
    return root / "utils" / request.param


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    (folder := tmp_path / "100% JOBS $here").mkdir()
    monkeypatch.chdir(folder)
    return folder


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def is_free(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def test_jobs_get_their_numbers_and_their_words_as_text(launcher, work):
    words = ["it's", "a  b", "$HOME", "`id`", "*", "a;b", "", "zoë"]
    command = ["printf", "%s,", "JOB", *words, "|", "cat", ">", work / "out.JOB"]
    result = run(launcher, "--mem", "200M", "JOB=2:4", work / "log/a.JOB.log", *command)
    assert (result.returncode, result.stderr) == (0, "")
    for job in (2, 3, 4):
        assert (work / f"out.{job}").read_text() == ",".join([str(job), *words, ""])
        assert "# Ended (code 0)" in (work / f"log/a.{job}.log").read_text()


def test_a_failed_job_stops_the_rest_and_shows_its_log(launcher, work, until):
    fail = "until [ -e up ]; do sleep 0.05; done; seq 100; echo the cause >&2; exit 7"
    (work / "job").write_text(f'if [ $1 = 2 ]; then {fail}; fi; shift; "$@"')
    command = ["bash", "job", "JOB", *SLEEPER]
    result = run(launcher, "--max-jobs-run", "2", "JOB=1:2", "a.JOB.log", *command)
    assert result.returncode == 1
    assert "job 2 failed with status 7; the end of a.2.log" in result.stderr
    assert "    the cause\n" in result.stderr and "    50\n" not in result.stderr
    until(lambda: is_free(work / "held"), seconds=5)


def test_ctrl_c_stops_the_jobs(launcher, work, until):
    def allow_ctrl_c():  # a test run in the background inherits an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = subprocess.Popen([launcher, "a.log", *SLEEPER], preexec_fn=allow_ctrl_c)
    until((work / "up").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    until(lambda: is_free(work / "held"), seconds=5)


def test_no_job_of_a_killed_launcher_runs_beside_the_next_run(launcher, work, until):
    process = subprocess.Popen([launcher, "a.log", *SLEEPER])
    until((work / "up").exists)
    process.kill()
    process.wait()
    assert run(launcher, "a.log", "true").returncode == 0
    until(lambda: is_free(work / "held"), seconds=5)


def test_no_more_run_at_once_than_allowed(root, work):
    command = ["mkdir", "busy", "&&", "sleep", "0.05", "&&", "rmdir", "busy"]
    for limit in (["--max-jobs-run", "1"], ["--num-threads", "9999"]):
        assert run(root / "utils/run.py", *limit, "JOB=1:4", "JOB.log", *command).returncode == 0


def test_slurm_gets_its_options(slurm, root, work):
    command = ["JOB=1:1", "a.log", "printenv", "SLURM_MEM_PER_NODE", "SLURM_CPUS_PER_TASK"]
    assert run(root / "utils/slurm.py", "--mem", "1G", "--num-threads", "2", *command).stderr == ""
    assert "\n1024\n2\n" in (work / "a.log").read_text()
    assert "sbatch refused the jobs" in run(root / "utils/slurm.py", "--mem", "9T", *command).stderr


def test_a_job_that_slurm_ends_is_reported(slurm, root):
    command = ["bash", "-c", "scancel $SLURM_JOBID; sleep 60"]
    result = run(root / "utils/slurm.py", "JOB=1:1", "a.log", *command)
    assert result.returncode == 1 and "CANCELLED" in result.stderr


@pytest.mark.parametrize("line", ["a.log", "JOB=0:2 JOB b", "JOB=3:2 JOB b", "JOB=1:2 a.log b"])
def test_bad_command_lines(line):
    with pytest.raises(BinshiftError):
        parse_jobs(line.split())


def test_slurm_is_asked_about_hidden_partitions_and_the_named_clusters(root, work, monkeypatch):
    """Stand-ins: the queue holds the array until it is cancelled, and its one job fails."""
    scripts = {
        "sbatch": "touch queued; echo '# Ended (code 3)' > a.log",
        "squeue": "echo 'CLUSTER: 7'; [ ! -e queued ] || echo 1",
        "scancel": "rm queued",
    }
    for name, text in scripts.items():
        (work / name).write_text(f'#!/bin/sh\necho "$@" >> {name}.calls\n{text}\n')
        (work / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(work), prepend=":")
    assert run(root / "utils/slurm.py", "--clusters", "far", "a.log", "true").returncode == 1
    calls = {name: (work / f"{name}.calls").read_text().splitlines() for name in scripts}
    assert all("--clusters=far" in call for name in scripts for call in calls[name])
    assert all("--all" in call for call in calls["squeue"])
    assert len(calls["scancel"]) == 1 and not (work / "queued").exists()

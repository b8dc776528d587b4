import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=2000
PartitionName=debug Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


@pytest.fixture(autouse=True)
def this_python_first(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture(scope="session")
def until():
    def wait(condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="module")
def slurm(program, until):
    """A Slurm of one node on loopback. It never touches a cluster that the machine belongs to."""
    mungekey, munged, controller, node = map(program, ("mungekey", "munged", "slurmctld", "slurmd"))
    if os.geteuid() != 0:
        pytest.skip("starting Slurm needs root")
    folder = Path(tempfile.mkdtemp())  # munged wants a short path that anyone may pass through
    folder.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        ports = a.getsockname()[1], b.getsockname()[1]
    host = socket.gethostname().partition(".")[0]
    (folder / "slurm.conf").write_text(SLURM_CONF.format(host=host, ports=ports, folder=folder))
    subprocess.run([mungekey, "-c", "-k", folder / "key"], check=True)
    files = {"key-file": "key", "socket": "munge.sock", "pid-file": "pid", "seed-file": "seed"}
    daemons = []

    def start(*command):
        daemons.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))

    def is_idle():
        return subprocess.run(["sinfo", "-ho", "%t"], capture_output=True).stdout == b"idle\n"

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        try:
            start(munged, "--foreground", *(f"--{k}={folder / name}" for k, name in files.items()))
            until((folder / "munge.sock").exists)
            start(controller, "-D", "-c")
            start(node, "-D")
            until(is_idle)
            yield
            subprocess.run(["scancel", "--partition=debug"], check=True)
            until(is_idle)
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()
            shutil.rmtree(folder)

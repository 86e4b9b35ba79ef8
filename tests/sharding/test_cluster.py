"""A real scheduler and two worker processes, all on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest
from projects import mutate, verdicts

from hollow import api

pytestmark = pytest.mark.tools

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
FEES = """
    def fee(amount, rate):
        return amount * rate


    def tax(amount):
        return amount + 2
    """
# Each run says which worker it is on, and waits while the test holds that worker back.
TESTS = """
    import os, pathlib, subprocess, time

    from bank.fees import fee, tax


    def test_fee():
        if worker := os.environ.get("WORKER"):
            pathlib.Path(worker, "running").write_text(str(os.getpid()))
            while os.path.exists(f"{worker}/hold"):
                time.sleep(0.1)
            assert b"secret" not in subprocess.check_output(["git", "remote", "-v"])
        assert subprocess.check_output(["git", "describe"]).startswith(b"v1-1-")
        assert fee(7, 3) == int(pathlib.Path("expected.dat").read_text())
        tax(1)
    """


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Cluster(ExitStack):
    def start(self, *words, env=None, cwd=None):
        process = subprocess.Popen(
            [sys.executable, "-m", *words],
            env=os.environ | (env or {}),
            cwd=cwd,
            stdout=subprocess.DEVNULL,
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process


@pytest.fixture
def cluster(repo, tmp_path):
    """Its workers import `bank` from a checkout that lacks the change, which is not committed."""
    from distributed import Client

    repo.commit({"src/bank/__init__.py": "", "src/bank/fees.py": "", ".gitignore": "*.dat\n"})
    repo.git("remote", "add", "origin", "/secret")
    repo.git("clone", "-q", ".", tmp_path / "other")
    repo.start({}, {})
    repo.git("tag", "-am", "first", "v1", "main")
    repo.write({"src/bank/fees.py": FEES, "tests/test_fees.py": TESTS, "expected.dat": "21"})
    with Cluster() as it:
        file = tmp_path / "scheduler.json"
        shared = [*LOOPBACK, "--scheduler-file", str(file)]
        words = ["dask", "scheduler", "--port", "0", *shared]
        it.scheduler = it.start(*words, env={"TMPDIR": str(tmp_path)})
        it.folders, it.workers = [tmp_path / "one", tmp_path / "two"], []
        for folder in it.folders:
            (folder / "tmp").mkdir(parents=True)
            env = {"WORKER": str(folder), "TMPDIR": str(folder / "tmp")}
            env["PYTHONPATH"] = str(tmp_path / "other/src")
            words = ["dask", "worker", "--no-nanny", "--nthreads", "1", *shared]
            it.workers.append(it.start(*words, env=env, cwd=folder))
        it.address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
        with Client(it.address) as client:
            client.wait_for_workers(2, timeout=60)
        it.words = ["--uncommitted", "--max", "4", "--scheduler", it.address]
        yield it


def held_test(folder):
    running = folder / "running"
    return psutil.Process(int(until(lambda: running.exists() and running.read_text())))


def is_cleared(folder, test):
    ended = not test.is_running() or test.status() == psutil.STATUS_ZOMBIE
    return ended and not list(folder.glob("tmp/hollow-*"))


def test_a_cluster_gives_the_local_verdicts_also_when_it_loses_a_worker(repo, cluster, tmp_path):
    local = mutate(repo, "--uncommitted", "--max", "4", env={"PYTHONPATH": f"{repo.root}/src"})
    assert set(verdicts(local).values()) == {"killed", "survived"}
    remote = mutate(repo, *cluster.words)
    assert remote | {"timings": None} == local | {"timings": None}
    for folder in cluster.folders:
        (folder / "running").unlink()

    (cluster.folders[0] / "hold").touch()
    words = ["hollow", "mutate", "--test-cmd", "pytest", *cluster.words]
    run = cluster.start(*words, f"--report=json:{tmp_path}/report.json", cwd=repo.root)
    test = held_test(cluster.folders[0])
    cluster.workers[0].kill()
    assert run.wait(120) == 2
    assert verdicts(json.loads((tmp_path / "report.json").read_text())) == verdicts(local)
    until(lambda: is_cleared(cluster.folders[0], test))


def test_shards_stop_with_their_client_and_a_red_baseline_is_reported(repo, cluster):
    for folder in cluster.folders:
        (folder / "hold").touch()
    run = cluster.start("hollow", "mutate", "--test-cmd", "pytest", *cluster.words, cwd=repo.root)
    tests = [held_test(folder) for folder in cluster.folders]
    run.kill()
    until(lambda: all(map(is_cleared, cluster.folders, tests, strict=False)))
    error = mutate(repo, *cluster.words, command="echo broken; false")["error"]
    assert error["message"].startswith("Shard ") and "broken" in error["message"]


def test_losing_the_scheduler_is_an_error(repo, cluster, tmp_path):
    (cluster.folders[0] / "hold").touch()
    words = ["hollow", "mutate", "--test-cmd", "pytest", *cluster.words]
    run = cluster.start(*words, f"--report=json:{tmp_path}/report.json", cwd=repo.root)
    test = held_test(cluster.folders[0])
    cluster.scheduler.kill()
    assert run.wait(60) == 1
    assert json.loads((tmp_path / "report.json").read_text())["error"]["code"] == "cluster"
    until(lambda: is_cleared(cluster.folders[0], test))


def test_an_address_without_a_scheduler_is_named(repo, monkeypatch):
    monkeypatch.setattr("hollow.gates.sharding.cluster.CONNECT_S", 1)
    repo.start({}, {"fees.py": FEES})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        error = api.mutate(repo.root, test_cmd="pytest", scheduler=address).error
    assert error.code == "no-scheduler" and address in error.message

"""A disk that is really full. Mounting a small one takes the right to mount."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from projects import mutate, project

pytestmark = pytest.mark.tools

# Its assertion can be switched off in a way that no receipt or stored answer knows of.
LAPSING = """
    import os
    from bank.fees import fee

    def test_fee():
        assert fee(7, 3) == 21 or os.path.exists({switch!r})
    """


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("cannot mount a small disk")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, leaving=0):
    with (disk / "filler").open("wb", buffering=0) as stream:
        with suppress(OSError):
            while stream.write(bytes(2**16)):
                pass
        stream.truncate(stream.tell() - leaving)


@pytest.mark.parametrize("left", [2**13, 2**19])
def test_a_temp_folder_with_no_room_is_refused(repo, disk, left):
    fill(disk, leaving=left)
    error = mutate(project(repo), env={"TMPDIR": str(disk)})["error"]
    assert error["code"] == "disk-full"
    assert str(disk) in error["message"]
    assert [path.name for path in disk.iterdir()] == ["filler"]


def test_a_failure_that_cannot_be_stored_still_withdraws_the_pass_before_it(repo, disk, tmp_path):
    test = LAPSING.format(switch=str(tmp_path / "off"))
    project(repo, {"tests/test_fees.py": test}, {"hollow.toml": 'test-cmd = "pytest"\n'})
    env = {"XDG_CACHE_HOME": str(disk), "XDG_STATE_HOME": str(disk)}
    [mutant, *_] = repo.report("mutate", env=env)["mutants"]
    assert repo.report("verify-done", "--trust-base", env=env)["verdict"] == "pass"
    fill(disk)
    (tmp_path / "off").touch()
    assert repo.report("mutate", "--no-cache", env=env)["verdict"] == "fail"
    assert "killed" not in repo.hollow("show", mutant["id"], env=env).stdout
    assert repo.report("verify-done", "--trust-base", env=env)["verdict"] == "fail"
    assert not list(disk.rglob("*.tmp"))


def test_a_report_with_no_room_is_an_error_and_leaves_no_older_one(repo, disk, tmp_path):
    for folder in (disk, tmp_path):
        (folder / "r.md").write_text("Passed long ago.")
    fill(disk)
    words = ("--report", f"markdown:{disk}/r.md", "--report", f"json:{tmp_path}/r.md")
    error = mutate(project(repo), *words)["error"]
    assert (error["code"], "No space left" in error["message"]) == ("report-unwritable", True)
    assert [path.name for path in disk.iterdir()] == ["filler"]
    assert "long ago" not in (tmp_path / "r.md").read_text()


# It checks nothing. Under a mutant, it lets a neighbour fill the disk before it writes.
NEEDS_ROOM = """
    import os, tempfile, time
    from bank.fees import fee

    def wait_until(condition):
        while not condition():
            time.sleep(0.05)

    def test_fee():
        if fee(7, 3) != 21 and not os.path.exists({disk!r} + "/filled"):
            try:
                with tempfile.NamedTemporaryFile(prefix="waiting", buffering=0) as stream:
                    wait_until(lambda: os.path.exists({disk!r} + "/filled"))
                    stream.write(b"x")
            finally:
                wait_until(lambda: {stays} or not os.path.exists({disk!r} + "/filler"))
    """


@pytest.mark.parametrize("stays", [True, False], ids=["for good", "for a moment"])
@pytest.mark.parametrize("runner", ["auto", "command"])
def test_a_disk_that_fills_under_a_mutant_kills_nothing(repo, disk, runner, stays):
    project(repo, {"tests/test_fees.py": NEEDS_ROOM.format(disk=str(disk), stays=stays)})
    with ThreadPoolExecutor() as pool:
        words = ("--max", "1", "--jobs", "1", "--runner", runner)
        run = pool.submit(mutate, repo, *words, env={"TMPDIR": str(disk)})

        def wait_while(*, waiting):
            while not run.done() and any(disk.glob("*/*/tmp/waiting*")) == waiting:
                time.sleep(0.002)

        wait_while(waiting=False)
        fill(disk)
        (disk / "filled").touch()
        if not stays:
            wait_while(waiting=True)
            (disk / "filler").unlink()
    report = run.result()
    assert report["summary"]["killed"] == 0
    assert report["verdict"] == "fail" or report["error"]["code"] == "disk-full"

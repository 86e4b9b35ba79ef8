import subprocess
import sys
import time

import pytest

from hollow.lab.usage import CENSUS_S, Usage

SIZE = 100 * 2**20
CHILD = f"import sys; held = b'x' * {SIZE}; print(flush=True); sys.stdin.read()"
PARENT = f"""
import subprocess, sys, time
while time.process_time() < 0.05: pass
subprocess.run([sys.executable, "-c", {CHILD!r}])
"""


@pytest.fixture
def parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PARENT], **pipes) as process:
        process.stdout.readline()
        yield process


def test_a_child_counts_as_soon_as_its_parent_waits(parent):
    usage = Usage(parent.pid, started := time.monotonic())
    while_busy, _ = usage.measure(started + 0.001)  # its start-up fell in that instant
    waiting, _ = usage.measure(started + CENSUS_S / 2)
    assert while_busy < SIZE < waiting

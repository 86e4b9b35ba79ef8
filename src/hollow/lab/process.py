"""Start a test process, hold it to its limits, and end it with all its children."""

import os
import select
import signal
import subprocess
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Literal, NamedTuple, Protocol

import psutil

from hollow.lab.setting import Placed
from hollow.lab.usage import Usage
from hollow.probe import wire

TICK_S = 0.05
MEMORY_CHECK_S = 0.2
GRACE_S = 0.3
IDLE_CHECKS = 4
IDLE_SHARE = 0.3  # of one core
OUTPUT_TAIL = 2**16

Ending = Literal["exited", "timeout", "memory"]


class Cancelled(Exception):
    """The run was told to stop."""


class ServerLost(Exception):
    """A fork server died."""


class Limits(NamedTuple):
    seconds: float = float("inf")
    if_runaway: float = float("inf")  # instead, once a loop looks endless; most of it is the loop's
    memory: float = float("inf")
    if_idle: float = float("inf")  # instead, while it only waits

    @property
    def looping_s(self) -> float:
        return min(self.seconds, self.if_runaway)


class Exit(NamedTuple):
    ending: Ending
    code: int
    seconds: float
    peak_memory: int
    runaway: bool = False  # it was stopped in a loop that looked endless
    idle: bool = False  # it was stopped while it only waited


class Running(Protocol):
    pid: int  # also its process group

    def wait(self, seconds: float) -> int | None: ...


class Spawned:
    """The user's command, keeping only the tail of what it prints."""

    def __init__(self, placed: Placed, command: str | None) -> None:
        self._reader, writer = os.pipe()
        try:
            self._process = subprocess.Popen(
                placed.moved(command) if command else placed.command,
                shell=True,
                cwd=placed.cwd,
                env=placed.variables,
                stdin=subprocess.DEVNULL,
                stdout=writer,
                stderr=writer,
                start_new_session=True,
            )
        finally:
            os.close(writer)
        self.pid = self._process.pid
        self.output = b""
        self.flooded = False
        self._at_end = False

    def wait(self, seconds: float) -> int | None:
        if not self._at_end:
            self._read(seconds)
        if self._at_end:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(seconds)
        return self._process.poll()

    def close(self) -> None:
        self._process.wait()
        for _ in range(16):  # bounded, since a daemon may still be writing
            self._read(0)
        os.close(self._reader)

    def _read(self, seconds: float) -> None:
        if is_readable(self._reader, seconds):
            chunk = os.read(self._reader, OUTPUT_TAIL)
            self._at_end = not chunk
            self.flooded |= len(self.output) + len(chunk) > OUTPUT_TAIL
            self.output = (self.output + chunk)[-OUTPUT_TAIL:]
            if 0 < len(chunk) < 1024 and seconds:
                time.sleep(0.005)  # a dot for each test is not worth a wake-up each


class ForkServer:
    """Our end of one of the probe's fork servers."""

    def __init__(self, desk: Path, name: str) -> None:
        self.pid = 0
        self._requests, self._replies = (
            fifo(desk / f"{name}.{direction}") for direction in ("requests", "replies")
        )

    def fork(self, cancel: Event) -> Forked:
        os.write(self._requests, b"!")
        while (pid := self.reply(TICK_S)) is None:
            if cancel.is_set():
                raise Cancelled
        return Forked(pid, self)

    def reply(self, seconds: float) -> int | None:
        size = len(wire.pack(0))
        if is_readable(self._replies, seconds):
            return int(wire.unpack(os.read(self._replies, size))[0][0])
        if not _is_alive(self.pid):
            raise ServerLost
        return None

    def close(self) -> None:
        os.close(self._requests)
        os.close(self._replies)


class Forked:
    def __init__(self, pid: int, server: ForkServer) -> None:
        self.pid = pid
        self.wait = server.reply


def supervise(
    running: Running,
    limits: Limits,
    ran_away: Callable[[], bool],
    cancel: Event,
    *,
    stays: bool = False,
) -> Exit:
    """A process that `stays` is left alive if it answers within its limits."""
    started = last_check = last_calm = time.monotonic()
    usage = Usage(running.pid, started)
    runaway, idle, peak = False, False, 0
    worked = deque([(started, 0.0)], IDLE_CHECKS)  # when, and the processor seconds by then
    ending: Ending = "exited"
    code = None
    try:
        while (code := running.wait(TICK_S)) is None and ending == "exited":
            now = time.monotonic()
            if cancel.is_set():
                raise Cancelled
            if now - last_check >= MEMORY_CHECK_S:
                memory, cpu_s = usage.measure(now)
                idle = 0 <= cpu_s - worked[0][1] < IDLE_SHARE * (now - worked[0][0])
                worked.append((now, cpu_s))
                last_check, peak = now, max(peak, memory)
            if not (runaway := ran_away()):
                last_calm = now
            looping_s = max(limits.if_runaway - (last_calm - started), limits.if_runaway * 0.6)
            deadline = min(started + limits.seconds, last_calm + looping_s)
            if peak > limits.memory or now > deadline or (idle and now > started + limits.if_idle):
                ending = "memory" if peak > limits.memory else "timeout"
        seconds = time.monotonic() - started
        if code is not None:
            return Exit("exited", code, seconds, peak)
        _stop(running, gently=ending == "timeout")
        return Exit(ending, 1, seconds, peak, runaway, idle)
    finally:
        if code is None or not stays:
            signal_group(running.pid, signal.SIGKILL)


def _stop(running: Running, *, gently: bool) -> None:
    """An interrupt first lets fixtures remove their containers and databases."""
    signal_group(running.pid, signal.SIGINT if gently else signal.SIGKILL)
    grace_ends = time.monotonic() + GRACE_S
    while running.wait(TICK_S) is None:
        if time.monotonic() > grace_ends:
            signal_group(running.pid, signal.SIGKILL)


def signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def is_readable(descriptor: int, seconds: float) -> bool:
    waiting = select.poll()
    waiting.register(descriptor, select.POLLIN)
    return bool(waiting.poll(seconds * 1000))


def fifo(path: Path) -> int:
    os.mkfifo(path)
    return os.open(path, os.O_RDWR)  # both ends, so that opening it waits for nobody

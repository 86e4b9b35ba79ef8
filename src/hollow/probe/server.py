"""Fork servers: a paused test process that the lab resumes once for each trial.

The cold one pauses before the project is imported, the warm one just before the first test, the
primed one in a warm fork that has set up the session's fixtures, and the rest one where a baseline
was cut short.
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
import threading
import warnings

from . import descriptors, patterns, preloading, swap, temp_folder, wire
from .state import state

standard_streams = descriptors.streams()
serving: set[str] = set()  # the servers that this process has left behind


def offer(name: str) -> bool:
    """Leave a server behind, if the plan asks. Returns True in each trial that it forks."""
    if not state.plan.serve or bool(state.forked) != (name == "primed") or was_offered(name):
        return False
    os.mkdir(f"{state.desk}/{name}.taken")
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    open_files = descriptors.Descriptors(standard_streams)
    if open_files.is_tied_down or leaves_behind(open_files):
        return False
    folders = temp_folder.made()[0] if name != "rest" else {}  # whose own is kept for it
    working_folder = temp_folder.working_folder()
    if not _become_server(name):
        serving.add(name)
        return False
    try:
        open_files.detach()
        if name != "rest":  # which mostly goes unused
            swap.survey()
        _fork_on_request(name)
        state.forked = "warm" if name == "primed" else name
        state.is_offshoot, state.outward = False, wire.INSIDE
        state.load_plan()
        open_files.restore()
        temp_folder.make_again(folders, working_folder)
        _apply_edits()
        if name == "cold" and state.plan.tests and not state.plan.true_exit:
            atexit.register(_skip_teardown)  # it runs after those that the project adds
    except BaseException:
        os._exit(1)
    return True


def was_offered(name: str) -> bool:
    return os.path.exists(f"{state.desk}/{name}.taken")


def leaves_behind(open_files: descriptors.Descriptors) -> bool:
    """Whether a fork would have to do without a thread or a connection."""
    return bool(open_files.channels) or threading.active_count() > 1


def fork_quietly() -> int:
    """A fork that neither the tests nor the probe can tell from the process itself."""
    if faulthandler := sys.modules.get("faulthandler"):
        faulthandler.cancel_dump_traceback_later()  # a fork would wait for ever on its thread
    random = sys.modules.get("random")
    random_state = random and random.getstate()
    outward, state.outward = state.outward, wire.LASTING
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        child = os.fork()
    state.outward = outward
    if random and not child:
        random.setstate(random_state)  # forking reseeds it, and a conftest may have seeded it
    return child


def _become_server(name: str) -> bool:
    """Fork twice, so that the server is no child of the tests and outlives their group."""
    if middle := fork_quietly():
        os.waitpid(middle, 0)
        return False
    os.setsid()
    if server := fork_quietly():
        state.emit("server", name, server)
        os._exit(0)
    return True


def _fork_on_request(name: str) -> None:
    """Returns only in a trial."""
    requests = os.open(f"{state.desk}/{name}.requests", os.O_RDONLY | os.O_NONBLOCK)
    replies = os.open(f"{state.desk}/{name}.replies", os.O_WRONLY | os.O_NONBLOCK)
    os.set_blocking(requests, True)
    warmed = False
    while os.read(requests, 1):
        if not warmed:
            warmed = True
            state.load_plan()
            if name == "cold":
                preloading.preload(fork_quietly)
            gc.freeze()
        patterns.adopt()
        trial = fork_quietly()
        if not trial:
            os.setsid()
            os.close(requests)
            os.close(replies)
            return
        os.write(replies, wire.pack(trial))
        os.write(replies, wire.pack(os.waitstatus_to_exitcode(os.waitpid(trial, 0)[1])))
    os._exit(0)


def _skip_teardown() -> None:
    if state.forked and state.status is not None:
        patterns.leave_for_server()
        os._exit(state.status)


def _apply_edits() -> None:
    for file, line in state.plan.edited:
        if file not in state.loaded:
            continue  # its import will find the edit on disk
        source = state.read(f"{state.plan.copy}/{file}")
        if state.forked != "warm" or not swap.swap(file, line, source):
            state.emit("refused")
            os._exit(1)
        state.emit("loaded", file, state.loaded[file])

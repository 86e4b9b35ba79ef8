"""Repeat a kill at its test's own place in the suite, where earlier tests have left their mark.

Just before that test, a fork takes the mutant and runs the test. The suite then goes on as it was.
"""

from __future__ import annotations

import os
import shutil
import signal
from contextlib import suppress
from functools import partial

from . import audit, descriptors, keepsakes, server, swap
from .state import state

PASSED, FAILED, UNTAKEN = 64, 65, 1  # any other exit is like the last
MOST_HANGS = 2  # of forks that wait for a thread which they lack

_hangs: list[str] = []


def take(test: str) -> None:
    """Returns in the suite's process once all are done, and in each fork to run the test."""
    detours = state.plan.detours.get(test, ())
    open_files = descriptors.Descriptors(server.standard_streams) if detours else None
    if not open_files or open_files.is_tied_down:
        return
    # Cut off from what earlier tests left open, a fork may fail for that alone.
    is_cut_off = server.leaves_behind(open_files) or state.shares_outside
    if is_cut_off and audit.uses_unseen_driver():
        return
    # Any fork may, for its new process id. No pass rests on a detour beside other mutants.
    needs_twin = is_cut_off or not state.plan.edited
    for name, file, line, start, end, replacement, limit_s in detours:
        if is_cut_off and len(_hangs) >= MOST_HANGS:
            return
        original = state.plan.unedited[file]
        source = original[:start] + replacement + original[end:]
        fork = partial(_fork, open_files, limit_s, is_cut_off, file)
        code = fork(source, [(file, line)])
        if code == PASSED:  # this run's own mutants may have hidden it, or a new closure lacked it
            swap.survey()
            again = fork(source, [*state.plan.edited, (file, line)])
            code = again if again in (None, FAILED) else PASSED
        if code == FAILED and needs_twin:
            twin = fork(original, [(file, line)])
            needs_twin = is_cut_off or twin != PASSED
            code = FAILED if twin == PASSED else UNTAKEN if twin == FAILED else twin
        if code is None:
            return
        if code == -signal.SIGALRM and is_cut_off:
            _hangs.append(name)
        if code in (PASSED, FAILED):
            state.emit("detour", name, code == FAILED)


def _fork(
    open_files: descriptors.Descriptors,
    limit_s: float,
    is_cut_off: bool,
    file: str,
    source: bytes,
    swaps: list[tuple[str, int]],
) -> int | None:
    """The fork's exit code, or None in the fork itself. The last swap must succeed."""
    swap.live_functions(file)
    try:
        put_on_disk(file, source)
        child = server.fork_quietly()
    except OSError:
        put_back(file)
        return UNTAKEN
    if not child:
        state.plan.events, state.plan.stays_inside, state.on_detour = "", is_cut_off, True
        with suppress(Exception):
            descriptors.let_go(open_files.channels)
            open_files.restore()
            state.before_changing = keepsakes.keep
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, limit_s)
            sources = state.plan.unedited | {file: source}
            done = [f not in state.loaded or swap.swap(f, line, sources[f]) for f, line in swaps]
            if done[-1]:
                return None
        os._exit(UNTAKEN)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    keepsakes.put_back()
    put_back(file)
    open_files.rewind()
    return code


def end(*, failed: bool) -> None:
    os._exit(FAILED if failed else PASSED)


def put_on_disk(file: str, source: bytes) -> None:
    """For a child, or a late import."""
    path, aside = f"{state.plan.copy}/{file}", f"{state.desk}/aside"
    os.rename(path, aside)
    with open(path, "wb") as stream:
        stream.write(source)
    shutil.copymode(aside, path)


def put_back(file: str) -> None:
    os.rename(f"{state.desk}/aside", f"{state.plan.copy}/{file}")

"""What every gate is given, and the report of one that could not judge."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from hollow.change.reader import Change
from hollow.config import Config
from hollow.disk import FREE_SOME, is_lack_of_room
from hollow.errors import HollowError
from hollow.model import Problem, Report

Advance = Callable[[str, int, int], None]


def _silent(stage: str, done: int, total: int) -> None:
    pass


class Request(Struct, frozen=True):
    config: Config
    advance: Advance = _silent  # progress: the stage, how many are done, of how many
    outputs: tuple[Path, ...] = ()  # files that this run will write, so not part of the change


def error_report(gate: str, error: BaseException) -> Report:
    problem = problem_of(error)
    return Report(gate=gate, verdict="error", headline=problem.headline, error=problem)


def stamped(report: Report, change: Change) -> Report:
    """Say in the report what was judged. Without that, its receipt proves nothing."""
    snapshot = change.snapshot
    report.base, report.head = change.base, snapshot.head
    report.tree, report.left_out = snapshot.tree, snapshot.left_out
    if snapshot.unhashed:
        report.narrowed = f"uncommitted edits in the submodule {snapshot.unhashed[0]}"
    return report


@contextmanager
def timed(report: Report, stage: str) -> Iterator[None]:
    started = time.monotonic()
    yield
    report.timings[stage] = round(report.timings.get(stage, 0) + time.monotonic() - started, 3)


def problem_of(error: BaseException) -> Problem:
    if isinstance(error, HollowError):
        return Problem(code=error.code, message=error.message, hint=error.hint)
    if isinstance(error, KeyboardInterrupt):
        return Problem(code="interrupted", message="Interrupted.", hint="Run it again to the end.")
    if isinstance(error, OSError) and is_lack_of_room(error):
        return Problem(code="disk-full", message=f"A disk is full: {error}", hint=FREE_SOME)
    if isinstance(error, OSError):
        cause = f"The system refused: {error}"
        return Problem(code="system", message=cause, hint="Fix that and retry.")
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return Problem(
        code="internal",
        message=f"hollow failed at {Path(frame.filename).name}:{frame.lineno}: {error!r}",
        hint="This is a fault in hollow. Please report it, with the command that you ran.",
    )

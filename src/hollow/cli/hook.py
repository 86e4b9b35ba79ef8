"""`hollow hook`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

lazy from hollow.hooks import push, stop
lazy from hollow.hooks.environment import leave_own_environment
lazy from hollow.hooks.hosts import HOSTS
lazy from hollow.model import EXIT_CODES
lazy from hollow.report.console import write
lazy from hollow.report.document import dumps
lazy from hollow.report.output import deliver
lazy from hollow.report.progress import progress

Caller = Literal["claude", "codex", "gemini", "cursor", "pre-push"]


def hook(
    caller: Annotated[Caller, Argument(metavar="CALLER", help="Who runs the hook.")],
    remote: Annotated[
        list[str] | None, Argument(metavar="REMOTE", help="What git gives pre-push.")
    ] = None,
    project: Annotated[
        str | None, Option(metavar="FOLDER", help="The project, from the repository's root.")
    ] = None,
    time_limit: Annotated[
        float | None,
        Option(metavar="SECONDS", min=1, max=86_400, help="The agent's timeout for this hook."),
    ] = None,
    isolated: Annotated[
        bool, Option("--isolated", help="Keep hollow's own environment from the tests.")
    ] = False,
) -> None:
    """Judge the change when a coding agent stops, or before a push."""
    if isolated:
        leave_own_environment()
    if caller == "pre-push":
        raise Exit(_before_push(remote[0] if remote else None, project))
    _at_stop(caller, project, time_limit)


def _at_stop(name: str, project: str | None, limit_s: float | None) -> None:
    host = HOSTS[name]
    answer = stop.answer(host, _input(), project, limit_s or host.default_limit_s)
    if answer.kind == "notice":
        write(sys.stderr, f"{answer.text}\n")
    write(sys.stdout, dumps(host.reply(answer)))


def _before_push(remote: str | None, project: str | None) -> int:
    updates = push.updates_from_git(os.fsdecode(_input()))
    if not (remote or updates):  # pre-commit, or a person
        updates = [push.update_from_pre_commit(os.environ)]
    remote = remote or os.environ.get("PRE_COMMIT_REMOTE_NAME", "origin")
    with progress() as advance:
        reports = list(push.Push(Path.cwd(), remote, project, advance).reports(updates))
    for report in reports:
        deliver(report, as_json=False, destinations=(), verbose=False)
    return max((EXIT_CODES[report.verdict] for report in reports), default=0)


def _input() -> bytes:
    return b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()

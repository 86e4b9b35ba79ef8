"""`hollow init`."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from hollow.cli import options
lazy from hollow.report.console import line, show
lazy from hollow.setup.plan import Plan, Wishes

Agent = StrEnum("Agent", "claude codex gemini cursor")
COLOURS = {"+": "green", "-": "red", "@": "dim"}


def init(
    test_cmd: options.TestCmd = None,
    base: Annotated[
        str | None, Option(metavar="REF", help="The trunk, where hollow cannot tell.")
    ] = None,
    github: Annotated[bool, Option("--github", help="Add a GitHub workflow.")] = False,
    gitlab: Annotated[bool, Option("--gitlab", help="Add a GitLab job.")] = False,
    source: Annotated[
        str | None, Option(metavar="URL|PATH", help="Where the CI job installs hollow from.")
    ] = None,
    pre_push: Annotated[bool, Option("--pre-push", help="Add git's pre-push hook.")] = False,
    pre_commit: Annotated[
        bool, Option("--pre-commit", help="Add that hook to .pre-commit-config.yaml.")
    ] = False,
    agent: Annotated[list[Agent] | None, Option(help="Add this agent's stop hook.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the changes; write nothing.")] = False,
) -> None:
    """Configure this project, and add hollow to its CI, hooks or agents."""
    wishes = Wishes(
        test_cmd=test_cmd,
        base=base,
        github=github,
        gitlab=gitlab,
        source=source,
        pre_push=pre_push,
        pre_commit=pre_commit,
        agents=[name.value for name in agent or ()],
    )
    plan = Plan(Path.cwd(), wishes)
    if not dry_run:
        plan.apply()
    lines = [line(f"{label}: {value}") for label, value in plan.facts.items()]
    for edit in plan.edits:
        state = "changed" if edit.before else "created"
        state = "already set up" if not edit.changes else "would be " * dry_run + state
        lines += [line(), line((os.path.relpath(edit.path), "bold"), f": {state}")]
        lines += [line((row.expandtabs(4), COLOURS.get(row[0], ""))) for row in edit.diff()]
    steps = [*plan.next_steps, "Judge your change: hollow check --uncommitted"]
    closing = ["Nothing was written."] if dry_run else steps
    show(sys.stdout, [*lines, line(), *map(line, closing)])

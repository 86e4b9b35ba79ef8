"""`hollow trust`."""

import sys
from pathlib import Path

lazy from hollow import config as configs
lazy from hollow.errors import HollowError
lazy from hollow.evidence.approval import approve
lazy from hollow.gates.trust import is_approved, to_review
lazy from hollow.report.console import line, show, write

COLOURS = {"+": "green", "-": "red", " ": ""}


def trust() -> None:
    """Review the checks, faults and settings, and approve them."""
    config = configs.load(Path.cwd(), {})
    rows = [line((f"{mark} {text}", COLOURS[mark])) for mark, text in to_review(config)]
    required = ", ".join(config.configured.required) or "none"
    heading, footing = line((str(config.file), "bold")), line(f"Required gates: {required}")
    show(sys.stdout, [heading, *rows, line(), footing])
    if is_approved(config):
        write(sys.stdout, "This is already approved.\n")
        return
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise HollowError(
            "no-terminal",
            "Nothing was approved: that takes a person at a terminal.",
            "Ask one to run `hollow trust`. In CI, pass --trust-base to the gate instead.",
        )
    write(sys.stdout, "Let hollow run these commands, and accept their results? [y/N] ")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise HollowError("declined", "Nothing was approved.", "Answer y to approve.")
    approve(config)
    write(sys.stdout, "Approved.\n")

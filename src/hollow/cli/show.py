"""`hollow show`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

lazy from hollow.gates.show import find_mutant
lazy from hollow.model import bytes_of
lazy from hollow.report.detail import show_mutant


def show(
    mutant_id: Annotated[str, Argument(metavar="ID", help="A mutant's id, or the start of one.")],
    patch: Annotated[bool, Option("--patch", help="Print only its patch, for git apply.")] = False,
) -> None:
    """Print one mutant of the last run in full."""
    report, result = find_mutant(Path.cwd(), mutant_id)
    if patch:
        sys.stdout.buffer.write(bytes_of(result.patch))
    else:
        show_mutant(report, result)

"""`hollow mcp`."""

import signal
from pathlib import Path
from typing import Annotated
lazy from importlib.util import find_spec

from typer import Option

from hollow.cli import interrupts
lazy from hollow.errors import missing_extra
lazy from hollow.server.tools import server_for


def mcp(
    project: Annotated[
        Path | None,
        Option(metavar="FOLDER", exists=True, file_okay=False, help="[default: the current one]"),
    ] = None,
) -> None:
    """Serve the gates as tools to a coding agent, over stdio."""
    if find_spec("mcp") is None:
        raise missing_extra("`hollow mcp`", "mcp")
    # The SDK would wait for more input before it unwound. Any job stops by itself when we do.
    for number in interrupts.interrupting():
        signal.signal(number, signal.SIG_DFL)
    server_for((project or Path.cwd()).resolve()).run()

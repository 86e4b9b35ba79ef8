"""The `hollow` command: its subcommands, and the exit code of every way that it can end."""

import gc
import os
import sys
from typing import Annotated, NoReturn

import typer

from hollow import __version__
from hollow.cli import (
    check,
    faultcheck,
    find,
    hook,
    init,
    interrupts,
    mcp,
    merge,
    mutate,
    show,
    trust,
    verify,
    verify_done,
    weakened,
)
lazy from hollow.cli.outcome import report_failure

YOUNG_OBJECTS = 200_000  # between collections; imports and syntax trees leave little garbage

app = typer.Typer(
    help="Fail a change whose tests run the code but check nothing.\n\n"
    "Exit codes: 0 the gate passes, 2 it fails, 1 it could not judge.",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(check.check)
app.command()(mutate.mutate)
app.command()(merge.merge)
app.command()(verify.verify)
app.command()(weakened.weakened)
app.command()(find.find)
app.command()(faultcheck.faultcheck)
app.command()(trust.trust)
app.command()(verify_done.verify_done)
app.command()(show.show)
app.command()(init.init)
app.command()(hook.hook)
app.command()(mcp.mcp)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hollow {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> NoReturn:
    gc.set_threshold(YOUNG_OBJECTS)
    interrupts.install()
    try:
        code = app(prog_name="hollow", standalone_mode=False) or 0
    except (Exception, KeyboardInterrupt) as error:
        code = report_failure(error)
    _exit(code)


def _exit(code: int) -> NoReturn:
    """Skip the interpreter's teardown, which costs more than a cached run's real work."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        code = code or 1
    os._exit(code)

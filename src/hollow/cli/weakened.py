"""`hollow weakened`."""

from functools import partial
from typing import Annotated

from typer import Option

from hollow.cli import options
from hollow.cli.command import Gate, gate_command
lazy from hollow.gates.weakened.gate import weakened as gate
lazy from hollow.gates.weakened.prove import prove as proving_gate


@gate_command(
    **options.COMMANDS,
    **options.CHANGE,
    max=Annotated[
        int | None,
        Option("--max", metavar="N", help="Cap on mutants for --prove; 0 is all.  [default: 300]"),
    ],
    **options.SCOPE,
    **options.WORKERS,
)
def weakened(
    strict: Annotated[
        bool, Option("--strict", help="Also fail on what is otherwise only for review.")
    ] = False,
    prove: Annotated[
        bool, Option("--prove", help="Also run the old and the new tests on the same mutants.")
    ] = False,
) -> Gate:
    """Fail if the change makes the tests check less. Runs nothing without --prove."""
    return partial(proving_gate if prove else gate, strict=strict)

"""`hollow faultcheck`."""

from functools import partial
from typing import Annotated

from typer import Option

from hollow.cli import options
from hollow.cli.command import Gate, gate_command
lazy from hollow.gates.faultcheck.gate import faultcheck as gate


@gate_command(**options.CHANGE, **options.WORKERS)
def faultcheck(
    trust_base: options.TrustBase = False,
    only: Annotated[list[str] | None, Option(metavar="ID", help="Try only this fault.")] = None,
) -> Gate:
    """Fail if a check does not notice a fault declared for it."""
    return partial(gate, trust_base=trust_base, only=only or ())

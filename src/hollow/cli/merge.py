"""`hollow merge`."""

from functools import partial
from typing import Annotated

from typer import Argument

from hollow.cli.command import Gate, gate_command
lazy from hollow.gates.sharding.merge import merge as gate


@gate_command()
def merge(
    files: Annotated[list[str], Argument(metavar="REPORT...", help="Each shard's JSON report.")],
) -> Gate:
    """Give the verdict of a whole run from those of `mutate --shard`."""
    return partial(gate, files=files)

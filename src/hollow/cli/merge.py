"""`hollow merge`."""

from functools import partial
from typing import Annotated

from typer import Argument

from hollow.cli.command import Gate, gate_command


@gate_command()
def merge(
    files: Annotated[list[str], Argument(metavar="REPORT...", help="Each shard's JSON report.")],
) -> Gate:
    """Give the verdict of a whole run from those of `mutate --shard`."""
    from hollow.gates.sharding.merge import merge as gate

    return partial(gate, files=files)

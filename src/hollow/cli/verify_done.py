"""`hollow verify-done`."""

from functools import partial

from hollow.cli import options
from hollow.cli.command import Gate, gate_command
lazy from hollow.gates.verify_done import verify_done as gate


@gate_command(base=options.Base)
def verify_done(trust_base: options.TrustBase = False) -> Gate:
    """Fail unless the gates have passed on the present content."""
    return partial(gate, trust_base=trust_base)

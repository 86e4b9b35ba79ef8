"""`hollow mutate`."""

from functools import partial
from typing import Annotated

from typer import Option

from hollow.cli import options
from hollow.cli.command import Gate, gate_command
lazy from hollow.gates.sharding.entry import mutate as gate


@gate_command(
    **options.COMMANDS,
    **options.CHANGE,
    target=Annotated[
        list[str] | None, Option(metavar="FILE", help="Also mutate this file, whole.")
    ],
    rails=Annotated[
        list[str] | None, Option(metavar="FILE", help="JSON with globs of files to target.")
    ],
    **options.SCOPE,
    allow_empty=Annotated[
        bool, Option("--allow-empty", help="Pass a change that has no source file.")
    ],
    max=options.Max,
    operators=Annotated[
        list[str] | None, Option(metavar="NAME,...", help="Use only these operators.")
    ],
    no_suppress=Annotated[
        list[str] | None, Option(metavar="RULE,...", help="Switch off these noise rules.")
    ],
    kills=Annotated[
        str | None, Option(metavar="any|assertion", help="Which failures count.  [default: any]")
    ],
    min_score=options.MinScore,
    fail_fast=Annotated[bool, Option("--fail-fast", help="Stop at the first survivor.")],
    runner=Annotated[
        str | None,
        Option(metavar="auto|command", help="`command` reruns the whole command for each mutant."),
    ],
    **options.WORKERS,
    no_cache=options.NoCache,
)
def mutate(
    only: Annotated[list[str] | None, Option(metavar="ID", help="Run only this mutant.")] = None,
    list_only: Annotated[bool, Option("--list", help="Show the mutants; run nothing.")] = False,
    shard: Annotated[
        str | None, Option(metavar="K/N", help="Run the Kth of N shares, for `hollow merge`.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
    ] = None,
) -> Gate:
    """Break the changed lines, and fail if the tests do not notice."""
    return partial(
        gate, only=options.split(only), list_only=list_only, shard=shard, scheduler=scheduler
    )

"""`hollow verify`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from hollow.cli import options
from hollow.cli.command import Gate, gate_command
lazy from hollow.gates.verify.examination import Question
lazy from hollow.gates.verify.gate import verify as gate


@gate_command(
    test_cmd_for=options.TestCmdFor,
    test_cmd=Annotated[
        str | None,
        Option(metavar="CMD", help="{test} stands for the tests.  [default: pytest {test}]"),
    ],
    **options.CHANGE,
    allow_empty=Annotated[
        bool, Option("--allow-empty", help="Pass a change that has no test to verify.")
    ],
    **options.SCOPE,
    **options.WORKERS,
    no_cache=options.NoCache,
)
def verify(
    tests: Annotated[
        list[str] | None,
        Argument(
            metavar="[TEST]...",
            help="Files, folders or ids.  [default: each test that the change adds or changes]",
        ),
    ] = None,
    source: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Score the tests on this file.  [default: what they execute]"),
    ] = None,
    function: Annotated[
        str | None, Option(metavar="NAME", help="Mutate only this function or class.")
    ] = None,
    min_score: Annotated[
        float | None,
        Option(metavar="P", help="Pass at this percentage or above.  [default: 60 with --source]"),
    ] = None,
    cap: Annotated[
        int | None,
        Option("--max", metavar="N", help="Cap on mutants for each test, or a score; 0 is all."),
    ] = None,
    regression: Annotated[
        bool, Option("--regression", help="Require a test that fails on the base's source.")
    ] = False,
) -> Gate:
    """Fail tests that would still pass if the code were wrong."""
    question = Question(
        tests=tests or (),
        sources=source or (),
        function=function,
        min_score=min_score,
        cap=cap,
        regression=regression,
    )
    return partial(gate, question=question)

"""Options that several commands share, in the groups in which they take them."""

from typing import Annotated, Any

from typer import Option

Group = dict[str, Any]  # each option's annotation, by its parameter's name

TestCmd = Annotated[
    str | None, Option(metavar="CMD", help="A shell command that fails when a test does.")
]
Base = Annotated[
    str | None,
    Option(
        metavar="REF",
        help="Compare with the merge base of REF.  [default: the CI service's base, or the trunk]",
    ),
]
TestCmdFor = Annotated[
    list[str] | None,
    Option(metavar="PART=CMD", help="The command for one language or folder; repeatable."),
]
Uncommitted = Annotated[
    bool, Option("--uncommitted", help="Judge the working tree, untracked files included.")
]
TrustBase = Annotated[
    bool, Option("--trust-base", help="Take the merge base's configuration as approved; for CI.")
]
Max = Annotated[
    int | None,
    Option(
        metavar="N",
        help="Cap on mutants; 0 is all.  [default: 20, or one for each changed statement]",
    ),
]
MinScore = Annotated[float | None, Option(metavar="P", help="Pass at this percentage or above.")]
NoCache = Annotated[bool, Option("--no-cache", help="Read nothing stored by earlier runs.")]

COMMANDS: Group = {"test_cmd": TestCmd, "test_cmd_for": TestCmdFor}
CHANGE: Group = {"base": Base, "uncommitted": Uncommitted}
SCOPE: Group = {
    "test_glob": Annotated[
        list[str] | None, Option(metavar="GLOB", help="Also count these as tests.")
    ],
    "source_glob": Annotated[
        list[str] | None, Option(metavar="GLOB", help="Also count these as source.")
    ],
    "exclude": Annotated[
        list[str] | None, Option(metavar="GLOB", help="Leave these out of scope.")
    ],
}
WORKERS: Group = {
    "jobs": Annotated[
        int | None, Option("--jobs", "-j", metavar="N", help="Workers.  [default: the cores]")
    ],
    "timeout_ms": Annotated[
        int | None, Option(metavar="N", help="Upper limit for one run.  [default: 120000]")
    ],
}
OUTPUT: Group = {
    "as_json": Annotated[bool, Option("--json", help="Print one JSON document instead.")],
    "reports": Annotated[
        list[str] | None,
        Option(
            "--report",
            metavar="FORMAT:PATH",
            help="Also write html, markdown, sarif, gitlab, stryker, junit or json.",
        ),
    ],
    "verbose": Annotated[
        bool,
        Option("--verbose", "-v", help="Show where the time went, and all that was left out."),
    ],
}


def settings_from(flags: dict[str, Any]) -> dict[str, Any]:
    """The values of options, as the settings spell them."""
    settings = dict(flags)
    pairs = settings.pop("test_cmd_for", None) or ()
    settings["test_cmds"] = dict(pair.partition("=")[::2] for pair in pairs)
    return settings | {name: split(flags.get(name)) for name in ("operators", "no_suppress")}


def split(values: list[str] | None) -> list[str]:
    return [name for value in values or () for name in value.replace(",", " ").split()]

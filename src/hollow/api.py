"""hollow from Python. The command line, the hooks and the MCP server all run gates through it.

Each gate returns a report, also where it cannot judge, and prints nothing.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from msgspec.structs import replace

from hollow import config
from hollow.errors import HollowError
from hollow.gates import running
from hollow.gates.request import Advance, Request, error_report
from hollow.model import EXIT_CODES, Finding, MutantResult, Report
lazy from hollow.gates.check.gate import check as check_gate
lazy from hollow.gates.faultcheck.gate import faultcheck as faultcheck_gate
lazy from hollow.gates.find.gate import find as find_gate
lazy from hollow.gates.sharding.entry import mutate as mutate_gate
lazy from hollow.gates.sharding.merge import merge as merge_gate
lazy from hollow.gates.show import find_mutant
lazy from hollow.gates.verify.examination import Question
lazy from hollow.gates.verify.gate import verify as verify_gate
lazy from hollow.gates.verify_done import verify_done as verify_done_gate
lazy from hollow.gates.weakened.gate import weakened as weakened_gate
lazy from hollow.report import markdown

__all__ = [
    "EXIT_CODES",
    "Finding",
    "HollowError",
    "MutantResult",
    "Options",
    "Report",
    "brief",
    "check",
    "faultcheck",
    "find",
    "merge",
    "mutate",
    "show",
    "verify",
    "verify_done",
    "weakened",
]

Location = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """What every gate takes. All but `progress` are laid over the configuration, as flags are."""

    progress: Advance | None
    test_cmd: str | None
    test_cmds: dict[str, str]
    base: str | None
    uncommitted: bool
    max: int | None
    timeout_ms: int | None
    target: Sequence[str]
    rails: Sequence[str]
    test_glob: Sequence[str]
    source_glob: Sequence[str]
    exclude: Sequence[str]
    allow_empty: bool
    jobs: int | None
    operators: Sequence[str]
    no_suppress: Sequence[str]
    fail_fast: bool
    no_cache: bool
    kills: Literal["any", "assertion"]
    runner: Literal["auto", "command"]
    min_score: float | None


def check(
    cwd: Location = ".",
    *,
    time_budget_s: float | None = None,
    strict: bool = False,
    trust_base: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Run every gate that applies to the change."""
    recipe = partial(check_gate, time_budget_s=time_budget_s, strict=strict, trust_base=trust_base)
    return run("check", recipe, cwd, options)


def mutate(
    cwd: Location = ".",
    *,
    only: Sequence[str] = (),
    list_only: bool = False,
    shard: str | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Report:
    """Break the changed lines, and fail if the tests do not notice."""
    recipe = partial(
        mutate_gate, only=_several(only), list_only=list_only, shard=shard, scheduler=scheduler
    )
    return run("mutate", recipe, cwd, options)


def merge(reports: Sequence[Location], cwd: Location = ".") -> Report:
    """The unsharded report, from the JSON files of every shard of one `mutate`."""
    return run("merge", partial(merge_gate, files=_several(reports)), cwd, {})


def verify(
    cwd: Location = ".",
    *,
    tests: Sequence[str] = (),
    sources: Sequence[str] = (),
    function: str | None = None,
    regression: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Fail tests that would still pass if the code were wrong: by default, the change's own."""
    question = Question(
        tests=_several(tests),
        sources=_several(sources),
        function=function,
        min_score=options.pop("min_score", None),
        cap=options.pop("max", None),
        regression=regression,
    )
    return run("verify", partial(verify_gate, question=question), cwd, options)


def weakened(cwd: Location = ".", *, strict: bool = False, **options: Unpack[Options]) -> Report:
    """Fail if the change makes the tests check less. Runs nothing."""
    return run("weakened", partial(weakened_gate, strict=strict), cwd, options)


def find(
    cwd: Location = ".",
    *,
    paths: Sequence[Location] = (),
    coverage: Sequence[Location] = (),
    top: int = 0,
    with_tested: bool = False,
    **options: Unpack[Options],
) -> Report:
    """List risky edges that have no real test."""
    files, data = ([Path(name) for name in _several(names)] for names in (paths, coverage))
    recipe = partial(find_gate, paths=files, coverage=data, top=top, with_tested=with_tested)
    return run("find", recipe, cwd, options)


def faultcheck(
    cwd: Location = ".",
    *,
    only: Sequence[str] = (),
    trust_base: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Fail if a check does not notice a fault declared for it."""
    recipe = partial(faultcheck_gate, only=_several(only), trust_base=trust_base)
    return run("faultcheck", recipe, cwd, options)


def verify_done(
    cwd: Location = ".", *, trust_base: bool = False, **options: Unpack[Options]
) -> Report:
    """Fail unless the required gates have passed on the present content. Runs nothing."""
    return run("verify-done", partial(verify_done_gate, trust_base=trust_base), cwd, options)


def show(mutant_id: str, cwd: Location = ".") -> MutantResult:
    """A mutant of the last run, by its id or the start of it. Raises HollowError if none fits."""
    return find_mutant(_folder(cwd), mutant_id)[1]


def brief(report: Report) -> str:
    """Short plain text from which a person or an agent can fix the change."""
    return markdown.brief(report)


def run(
    name: str,
    gate: Callable[[Request], Report],
    cwd: Location,
    options: Mapping[str, Any],
    outputs: tuple[Path, ...] = (),
) -> Report:
    """Load the configuration, run the gate and leave its receipt."""
    flags = {key: value for key, value in options.items() if key != "progress"}
    try:
        request = Request(config.load(_folder(cwd), flags), outputs=outputs)
    except (HollowError, OSError) as error:
        return error_report(name, error)
    request = replace(request, advance=options.get("progress") or request.advance)
    return running.run(name, gate, request)


def _folder(cwd: Location) -> Path:
    folder = Path(cwd).resolve()
    if not folder.is_dir():
        raise HollowError("no-folder", f"{folder} is not a folder.", "Name the project's folder.")
    return folder


def _several(names: Iterable[Location]) -> list[str]:
    """One string is also a sequence of strings, but nobody means its letters."""
    return [os.fspath(name) for name in ([names] if isinstance(names, str) else names)]

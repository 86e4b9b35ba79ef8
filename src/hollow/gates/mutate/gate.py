"""The recipe: read the change, choose mutants, try them, and report."""

import shlex
from collections.abc import Sequence

from msgspec.structs import replace

from hollow.change.reader import Change, read_change
from hollow.config import Config
from hollow.errors import HollowError
from hollow.gates.mutate.memory import Memory
from hollow.gates.mutate.scope import Scope, listings_of, scope_of
from hollow.gates.mutate.verdict import refuse
from hollow.gates.request import Request, stamped, timed
from hollow.lab import store
from hollow.model import Report, Shard
lazy from hollow.gates.mutate.guest import Guest
lazy from hollow.gates.mutate.hindsight import Hindsight
lazy from hollow.gates.mutate.run import Run


def mutate(
    request: Request,
    *,
    only: Sequence[str] = (),
    list_only: bool = False,
    shard: Shard | None = None,
    change: Change | None = None,
    guest: Guest | None = None,
) -> Report:
    """`change` is given where it has been read already."""
    config, settings = request.config, request.config.settings
    if not settings.has_tests and not list_only:
        raise HollowError(
            "no-test-command",
            "No test command was given.",
            'Pass --test-cmd "pytest", or set test-cmd under [tool.hollow] in pyproject.toml.',
        )
    report = Report(gate="mutate", verdict="pass", headline="", rerun=_rerun_command(config))
    share = f"--shard {shard.index}/{shard.count}" if shard else None
    report.shard, report.narrowed = shard, "--list" if list_only else "--only" if only else share
    with timed(report, "reading the change"):
        needs_base = not (settings.target or settings.rails)
        change = change or read_change(config, needs_base=needs_base, outputs=request.outputs)
        scope = scope_of(change, config)
        _describe(report, change, scope)
    if not scope.touches_source:
        _nothing_to_mutate(report, change, allowed=settings.allow_empty)
        return report
    memory = Memory(change, config, [sorted(only), sorted(scope.targets), share])
    if not list_only and (earlier := memory.recall()):
        report = _as_of_now(earlier, report)
    else:
        run = Run(report, request, change, scope, only)
        if list_only:
            run.list_mutants()
            return report
        hindsight = Hindsight(change, may_read=not settings.no_cache)
        memory.keep(report, run.judge(hindsight.hints, guest))
        hindsight.learn(report)
    store.save(change.snapshot.root, "last", report)
    return report


def _as_of_now(earlier: Report, now: Report) -> Report:
    """The same content may since have been committed, or have other files lying beside it."""
    kept = [item for item in earlier.unjudged if item.kind != "untracked"]
    untracked = [item for item in now.unjudged if item.kind == "untracked"]
    return replace(
        earlier,
        head=now.head,
        left_out=now.left_out,
        rerun=now.rerun,
        timings=now.timings,
        unjudged=kept + untracked,
    )


def _describe(report: Report, change: Change, scope: Scope) -> None:
    stamped(report, change)
    report.unjudged = list(scope.unjudged)
    report.listings = listings_of(scope.sources)
    if change.base is None:
        report.notes.append("No base was found, so only the targets were judged.")


def _nothing_to_mutate(report: Report, change: Change, *, allowed: bool) -> None:
    cause = "the change touches no source file" if change.files else "nothing differs from the base"
    if allowed:
        report.headline = f"Passed: nothing to mutate, since {cause}."
        return
    hint = "Name the code to break with --target FILE, check --base, or pass --allow-empty."
    refuse(report, HollowError("nothing-to-mutate", f"Nothing to mutate: {cause}.", hint))


def _rerun_command(config: Config) -> str:
    words = ["hollow", "mutate"]
    for name, value in config.flags.items():
        flag = "--" + name.replace("_", "-")
        if name in ("no_cache", "fail_fast", "max", "jobs"):
            continue
        if name == "test_cmds":
            flag, value = "--test-cmd-for", [f"{key}={text}" for key, text in value.items()]
        for item in value if isinstance(value, list | tuple) else [value]:
            words += [flag] if item is True else [flag, str(item)]
    return shlex.join(words)

"""The recipe: hold to the approval, read every declaration, run, and see that nothing moved."""

from collections import Counter
from collections.abc import Sequence

from hollow.change.reader import Change, read_change
from hollow.change.roles import glob_matcher
from hollow.change.sides import sides_of
from hollow.config import Config, Settings
from hollow.errors import HollowError, some_of, suggestion
from hollow.evidence.content import present
from hollow.gates.faultcheck.declarations import Declared, declared, validate
from hollow.gates.faultcheck.faults import planted
from hollow.gates.faultcheck.findings import GATE, finding
from hollow.gates.faultcheck.ratchet import Ratchet
from hollow.gates.request import Request, problem_of, stamped, timed
from hollow.gates.trust import loosenings, settings_at
from hollow.gates.weakened.kinds import counted
from hollow.model import Report
lazy from hollow.gates.faultcheck.runs import Runs


def faultcheck(request: Request, *, trust_base: bool = False, only: Sequence[str] = ()) -> Report:
    change = read_change(request.config, outputs=request.outputs)
    return judge(request, change, trust_base=trust_base, only=only)


def applies(config: Config) -> bool:
    return bool(config.settings.checks or config.settings.faults or config.settings.guards)


def judge(
    request: Request, change: Change, *, trust_base: bool = False, only: Sequence[str] = ()
) -> Report:
    """The report on a change that is already read."""
    config = request.config
    report = Report(gate=GATE, verdict="pass", headline="", narrowed="--only" if only else None)
    stamped(report, change)
    validate(config.settings)
    now = _declared_now(config, change)
    if trust_base or applies(config):
        report.findings += loosenings(GATE, config, change, trust_base=trust_base)
    approved = not report.findings
    _hold_to_base(report, config, change, now)
    try:
        if approved:
            with timed(report, "running the checks"):
                _run(report, request, change, now, only)
    except HollowError as error:
        report.error = problem_of(error)
    _conclude(report, now)
    return report


def _declared_now(config: Config, change: Change) -> list[Declared]:
    snapshot, folder = change.snapshot, config.folder_of("guards")
    is_guard = glob_matcher(config.settings.guards, folder, snapshot.root)
    if untracked := list(filter(is_guard, snapshot.left_out)):
        raise HollowError(
            "dirty",
            f"These guards are not committed:{some_of(untracked)}",
            "Commit them, or pass --uncommitted to run them too.",
        )
    scripts = [
        path for path in filter(is_guard, snapshot.files) if (snapshot.root / path).is_file()
    ]
    return declared(
        config.settings,
        folder,
        snapshot.root,
        scripts,
        lambda path: (snapshot.root / path).read_text("utf-8-sig", "replace"),
    )


def _hold_to_base(report: Report, config: Config, change: Change, now: list[Declared]) -> None:
    side, root = sides_of(change).before, change.snapshot.root
    try:
        folder, settings = settings_at(side, config, root)
    except HollowError as error:
        folder, settings = None, Settings()
        report.notes.append(f"The base declares nothing that can be read. {error.message}")
    before = declared(settings, folder or root, root, side.paths, side.text)
    moves = {file.path: file.old_path for file in change.files if file.old_path}
    ratchet = Ratchet(before, now, moves)
    report.findings += ratchet.findings()
    report.findings += [
        finding("bad-declaration", guard.name, mistake, guard.name, line)
        for guard in now
        for line, mistake in guard.mistakes
    ]
    if controls := ratchet.new_controls():
        report.notes.append(f"Newly declared controls: {', '.join(controls)}.")


def _run(
    report: Report, request: Request, change: Change, now: list[Declared], only: Sequence[str]
) -> None:
    config, snapshot = request.config, change.snapshot
    checks, faults = config.settings.checks, config.settings.faults
    scripts = [each for each in now if each.kind == "guard"]
    _demand_something_to_run(config, change, scripts)
    if only:
        known = {fault.id for fault in faults}
        for name in sorted(set(only) - known):
            raise HollowError("unknown-fault", f"No fault is {name!r}.", suggestion(name, known))
        faults = tuple(fault for fault in faults if fault.id in only)
        needed = {name for fault in faults for name in fault.checks}
        checks, scripts = tuple(check for check in checks if check.id in needed), []
    edits = [planted(fault, change, config.folder_of("faults")) for fault in faults]
    runs = Runs(request, change, checks, scripts, edits)
    for found in runs.findings():  # one by one, to keep those that come before an error
        report.findings.append(found)
    if present(change, snapshot.left_out).tree != snapshot.tree:
        raise HollowError(
            "edited",
            "The working tree changed while the checks were running.",
            "Run it again when you have saved. If a check wrote there, give it relative paths.",
        )


def _demand_something_to_run(config: Config, change: Change, scripts: list[Declared]) -> None:
    if not applies(config):
        raise HollowError(
            "no-checks",
            "No checks, faults or guards are declared.",
            "Add [[checks]] and [[faults]] to hollow.toml; see docs/faultcheck.md.",
        )
    for glob in config.settings.guards:
        matches = glob_matcher((glob,), config.folder_of("guards"), change.snapshot.root)
        if not (glob.startswith("!") or any(matches(guard.name) for guard in scripts)):
            cause = f"The guards glob {glob!r} matches no tracked file."
            raise HollowError("no-guards", cause, "Correct it, or remove it.")


def _conclude(report: Report, now: list[Declared]) -> None:
    kinds = Counter(each.kind for each in report.findings)
    failing = Counter(each.kind for each in report.findings if each.level == "fail")
    if not report.error and kinds["inconclusive"] and not failing:
        names = [each.subject or "" for each in report.findings if each.kind == "inconclusive"]
        cause = f"Inconclusive: {', '.join(dict.fromkeys(names))}."
        report.error = problem_of(HollowError("inconclusive", cause, "The report says why."))
    if failing:
        tally = ", ".join(f"{count} {kind}" for kind, count in failing.items())
        report.verdict, report.headline = "fail", f"Failed: {tally}."
        if report.error:
            report.notes.append(f"{report.error.message}\n{report.error.hint}")
            report.error = None
    elif report.error:
        report.verdict, report.headline = "error", report.error.headline
    else:
        faults = {each.subject for each in report.findings if each.kind == "detected"}
        parts = [f"{counted(len(faults), 'fault')} detected"]
        if not report.narrowed:
            ran = Counter(each.kind for each in now)
            parts.append(
                " and ".join(counted(count, kind) for kind, count in ran.items()) + " green"
            )
        parts += [f"{kinds['silent']} silent"] if kinds["silent"] else []
        report.headline = f"Passed: {'; '.join(parts)}."

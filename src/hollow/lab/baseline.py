"""The one green run that every verdict is measured against, and the reasons to refuse one."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hollow.errors import HollowError, some_of
from hollow.lab.crew import Crew
from hollow.lab.observation import Observation
from hollow.lab.relay import Relay
from hollow.lab.trial import Trial
from hollow.languages.marks import NEUTRAL_TEXT, neutral_edit
from hollow.model import SourceFile

COMMAND_NOT_FOUND = (126, 127)
OUTPUT_LINES = 20


class Baseline(Struct):
    seen: Observation
    instrumented: bool = True
    steady: bool = True  # it passed at the first try
    rebuilt: set[str] = set()  # files that ran from a package built out of the copy
    lent: set[str] = set()  # tests that other workers ran in its place


def establish(
    crew: Crew, relay: Relay, *, serve: bool, with_all_files: Callable[[], Crew]
) -> Baseline:
    """The first try carries a neutral edit, counters and fork servers. If it is red, find out which
    of our own additions is to blame before blaming the tests."""
    sources = crew.project.sources.values()
    full = Trial(edits=tuple(map(neutral_edit, sources)), record=True, serve=serve)
    first = crew.run(crew.worker(0), full)
    lent = relay.complete(first)
    if first.passed:
        return _checked(Baseline(first, lent=lent), crew)
    crew = with_all_files()

    def attempt(trial: Trial) -> Observation:
        with crew.alone():
            return crew.run(crew.worker(0), trial)

    for tries in range(2):
        plain = attempt(Trial(instrument=False))
        if not plain.passed:
            raise _flaky(plain) if tries else _red(plain, crew.project.setting.command)
    if (again := attempt(full)).passed:
        crew.serial = first.overlapped
        return _checked(Baseline(again, steady=False), crew)
    if (uncounted := attempt(replace(full, instrument=False, serve=False))).passed:
        return _checked(Baseline(uncounted, instrumented=False, steady=False), crew)
    raise HollowError(
        "fails-on-any-edit",
        "The test command fails on any edit, even an added comment, so its failures would prove "
        f"nothing.{_evidence(uncounted)}",
        "Take the step that checks the text of the files (a checksum, a diff) out of the command.",
    )


def _checked(baseline: Baseline, crew: Crew) -> Baseline:
    seen, project = baseline.seen, crew.project
    if seen.sessions and all(run.outcome == "skipped" for run in seen.tests.values()):
        raise _no_test(seen)
    if seen.escaped:
        raise HollowError(
            "not-the-copy",
            f"The tests load these from your working tree by an absolute path, so they would never "
            f"run a mutant:{some_of(sorted(seen.escaped))}",
            "Import them, or build the path from __file__.",
        )
    for source in project.sources.values():
        if seen.ran(source.path):
            continue
        installed = _installed_copy(source, seen, project.lab)
        if installed and NEUTRAL_TEXT in installed.read_bytes():
            baseline.rebuilt.add(source.path)
        elif installed and not installed.is_relative_to(project.lab):
            raise HollowError(
                "installed-copy",
                f"The tests import an installed copy, {installed}, so they would never run a "
                f"mutant of {source.path}.",
                "Install the project as editable (`pip install -e .`), or put its source folder "
                "on PYTHONPATH in the test command.",
            )
    if crew.worker(0).has_changed_copy():
        seen.flags.add("wrote")
    return baseline


def _installed_copy(source: SourceFile, seen: Observation, lab: Path) -> Path | None:
    """Where the tests got this file's module, or else its package, if not from the copy."""
    for module, origin in sorted(seen.origins, reverse=True):
        path = module.replace(".", "/")
        is_own = f"/{source.path}".endswith((f"/{path}.py", f"/{path}/__init__.py"))
        is_package = f"/{path}/" in f"/{source.path}" and origin.endswith("__init__.py")
        elsewhere = "-packages/" in origin or not origin.startswith(str(lab))
        if not (elsewhere and origin.endswith(".py") and os.path.exists(origin)):
            continue
        if is_own and _resembles(Path(origin).read_bytes(), source):
            return Path(origin)
        loaded_here = any(name == module and path != origin for name, path in seen.origins)
        if is_package and not is_own and not loaded_here:
            return Path(origin)
    return None


def _resembles(content: bytes, source: SourceFile) -> bool:
    """A script may share its name with an unrelated library."""
    theirs = set(content.split())
    return len(theirs & set((source.content + (source.before or b"")).split())) * 2 >= len(theirs)


def _red(seen: Observation, command: str) -> HollowError:
    if seen.exit.code in COMMAND_NOT_FOUND and not seen.sessions:
        return HollowError(
            "missing-command",
            f"The test command `{command}` cannot be started.{_evidence(seen)}",
            "Check its spelling, and activate the project's environment first.",
        )
    if seen.sessions and not (seen.tests or seen.failures) and seen.exit.code == 5:
        return _no_test(seen)
    return HollowError(
        "red-baseline",
        f"The tests fail before any mutant is applied (exit {seen.exit.code}).{_evidence(seen)}",
        "Make them pass first. If they pass for you, they need something that a copy of the "
        "repository lacks, such as an untracked file.",
    )


def _flaky(seen: Observation) -> HollowError:
    return HollowError(
        "flaky",
        f"The tests are flaky: the same code both passed and failed.{_evidence(seen)}",
        "Fix the flaky test, or deselect it in the test command.",
    )


def _no_test(seen: Observation) -> HollowError:
    cause = "every test was skipped" if seen.tests else "it found none"
    return HollowError(
        "no-test-ran",
        f"The test command ran no test: {cause}.",
        "Give --test-cmd a command that runs the tests of this change.",
    )


def _evidence(seen: Observation) -> str:
    if seen.failures:
        return some_of([f"{test}: {message}" for test, _, message in dict.fromkeys(seen.failures)])
    lines = seen.output.strip().splitlines()[-OUTPUT_LINES:]
    return some_of([f"| {line[:300]}" for line in lines], OUTPUT_LINES)

"""Does each test fail on the base's source? One that passes without a fix does not prove it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePosixPath

from hollow.change.diff import SUBMODULE_MODE, SYMLINK_MODE, ChangedFile
from hollow.change.reader import Change
from hollow.change.roles import TEST_FOLDERS
from hollow.gates.verify.bench import Bench, is_stalled
from hollow.gates.verify.subjects import Subject
from hollow.lab.focus import Overlay
from hollow.lab.observation import Observation
from hollow.lab.worker import Worker
from hollow.languages.shapes import holds_tests

FIRST = -1  # it needs a cold start, so it should not be the last thing running
APART_S = 1
PASSES = "passes on the base's source"
UNKNOWN = "could not be run on the base's source"
TOO_SLOW = f"{UNKNOWN} in good time, and only --regression waits for that"
FAILS = "fails on the base's source"
CRASHES = f"{FAILS}, by"


def reverted(change: Change, wanted: Callable[[ChangedFile], bool]) -> Overlay:
    """What puts these files of the change back as they were at the base."""
    files = [f for f in change.files if f.mode not in (SUBMODULE_MODE, SYMLINK_MODE) and wanted(f)]
    gone = {file.path: None for file in files if not file.deleted}
    return gone | {file.old_path: change.before(file) for file in files if file.old_path}


def base_source(change: Change, sources: Sequence[str], test_files: set[str]) -> Overlay:
    """The base's code, with the data that lies among it, under the present tests."""
    homes = {PurePosixPath(path).parent for path in sources} - {PurePosixPath()}

    def is_product(file: ChangedFile) -> bool:
        path = PurePosixPath(file.path)
        if file.path in test_files or holds_tests(change.roles, file.path):
            return False
        if file.role.kind in ("source", "other-language", "out-of-scope"):
            return True
        beside = not homes.isdisjoint(path.parents) and TEST_FOLDERS.isdisjoint(path.parts)
        return file.role.kind == "other" and beside

    return reverted(change, is_product)


def ask_base(bench: Bench, files: Overlay, subjects: Sequence[Subject], *, patient: bool) -> None:
    """Queue the run that gives each subject its `on_base`."""
    waiting = [subject for subject in subjects if subject.on_base is None]
    if not files:
        for subject in waiting:
            subject.on_base = f"{PASSES}, which is the same"
        return
    rig = bench.judge.rig
    # A slow test would lend its time limit to any other that hangs, so it goes alone.
    slow = [subject for subject in waiting if rig.costs.of(subject.rows) > APART_S]
    for group in ([each for each in waiting if each not in slow], *([each] for each in slow)):
        rig.crew.submit(partial(_run, bench, files, group, patient), FIRST)


def notices_base(bench: Bench, files: Overlay, subject: Subject, worker: Worker) -> bool:
    """The base is wrong code too, and may be wrong in a way that no operator imitates."""
    seen = bench.overlaid(worker, files, subject.rows) if files else None
    return seen is not None and _read(seen, subject) == FAILS


def _run(
    bench: Bench, files: Overlay, waiting: list[Subject], patient: bool, worker: Worker
) -> None:
    while waiting:  # a test that hangs or ends the process keeps the later ones from running
        rows = {row for subject in waiting for row in subject.rows}
        tests = [name for name in bench.seen.tests if name in rows]
        seen = bench.overlaid(worker, files, tests, patient=patient)
        gave_up_on = seen.interrupted_test if seen and is_stalled(seen) and not patient else None
        for subject in waiting:
            found = _read(seen, subject) if seen else UNKNOWN
            subject.on_base = TOO_SLOW if gave_up_on in subject.rows and found != FAILS else found
        rest = [subject for subject in waiting if subject.on_base is None]
        if len(rest) == len(waiting):
            rest.pop(0).on_base = UNKNOWN
        _clear_bystanders(bench, files, waiting, worker)
        waiting = rest


def _clear_bystanders(bench: Bench, files: Overlay, ran: list[Subject], worker: Worker) -> None:
    """A test may have crashed on what an earlier failure left behind, so turn the order round."""
    failed = {row: s for s in ran if (s.on_base or "").startswith(FAILS) for row in s.rows}
    rows = [name for name in bench.seen.tests if name in failed]
    later = [row for row in rows if failed[row] is not failed[rows[0]]]
    suspects = [row for row in later if (failed[row].on_base or "").startswith(CRASHES)]
    if suspects and (seen := bench.overlaid(worker, files, suspects[::-1], vouched=False)):
        for subject in {failed[row] for row in suspects}:
            if _read(seen, subject) == PASSES:
                subject.on_base = PASSES


def _read(seen: Observation, subject: Subject) -> str | None:
    own = [failure for failure in seen.failures if failure.test in subject.rows]
    if any(failure.kind == "assertion" for failure in own):
        return FAILS
    if own:
        return f"{CRASHES} {own[0].message.partition(':')[0]}"
    if seen.interrupted_test in subject.rows:
        return f"{FAILS}, where it {'hangs' if seen.exit.ending == 'timeout' else 'crashes'}"
    outcomes = {seen.tests[row].outcome for row in subject.rows if row in seen.tests}
    if outcomes:
        return PASSES if "passed" in outcomes else UNKNOWN
    if seen.interrupted_test:
        return None
    stem = PurePosixPath(subject.file).stem
    failed = [failure.test or "" for failure in seen.failures]
    # unittest makes a test of a file that does not import.
    loading = [n for n in failed if stem in n and (n not in seen.tests or "._FailedTest." in n)]
    if loading or not (seen.tests or seen.passed or "missing" in seen.flags):
        return f"{FAILS}, where its file or its set-up does not even load"
    return UNKNOWN

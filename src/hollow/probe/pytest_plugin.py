"""Observe pytest, and run the tests that the plan names."""

from __future__ import annotations

import atexit
import os
import sys
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest
from _pytest import main

from . import audit, pytest_coverage, pytest_lookups, pytest_others, pytest_output, server, wire
from .names import agree_on, portable
from .pytest_bytecode import Bytecode
from .pytest_filter import FileFilter
from .pytest_fixtures import SharedFixtures, prime
from .session import DOOM, Failure, Session, describe, in_focus
from .state import state

Wrapper = Generator[None, Any, None]

CHECKER_PLUGINS = tuple(
    f"pytest_{name}"
    for name in "black flake8 flakes isort mypy pycodestyle pydocstyle pylint pyright ruff".split()
)
FAILED_CHECKS = ("Failed", "DocTestFailure", "MultipleDoctestFailures")

_attached = False


def attach(config: Any) -> None:
    global _attached
    if _attached:
        return
    _attached = True
    is_worker = os.path.exists(f"{state.desk}/{wire.WORKERS}") and _is_xdist_worker()
    if session := Session.claim(helper=is_worker):
        config.add_cleanup(session.release)
        config.pluginmanager.register(Observer(session), "hollow-observer")
        config.pluginmanager.register(SharedFixtures(session), "hollow-fixtures")
        if hasattr(pytest, "version_tuple"):  # pytest 7 renamed the hook's argument
            config.pluginmanager.register(FileFilter(), "hollow-filter")
    config.pluginmanager.register(Bytecode(config), "hollow-bytecode")
    if state.plan.instrument:
        pytest_output.skip_empty_captures()
        pytest_lookups.locate_each_file_once()
        pytest_lookups.read_each_signature_once()


def _is_xdist_worker() -> bool:
    """A pytest that a worker's test starts inherits the variable, but not the module."""
    return "PYTEST_XDIST_WORKER" in os.environ and "execnet" in sys.modules


def _by_agreed_name(session: Any, *, is_shuffled: bool) -> dict[str, Any]:
    """Shuffled tests take the first run's order, so that a kill can be repeated at its place.
    Sharing the plugin's seed would also repeat the names that tests take for unique."""
    first = agree_on([item.nodeid for item in session.items])
    tests = {portable(item.nodeid): item for item in session.items}
    may_sort = (
        is_shuffled and state.plan.shares_order and not hasattr(session.config, "workerinput")
    )
    if may_sort and len(first) == len(session.items) == len(tests) and tests.keys() == set(first):
        tests = {name: tests[name] for name in first}
        session.items[:] = tests.values()
    return tests


def _failure_of(item: Any, error: BaseException | None) -> Failure:
    if type(item).__module__.startswith(CHECKER_PLUGINS):
        return "checker", ""
    if error is None:
        return "assertion", "a test that must fail has passed"
    kind, message = describe(error)
    if type(error).__name__ in FAILED_CHECKS:
        kind = "timeout" if message.startswith("Failed: Timeout") else "assertion"
    return kind, message


class Observer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._pytest: Any = None
        self._leads_workers = False
        self._is_shuffled = False
        self._exit_handlers = 0  # before the project is imported
        self._outcome = "passed"
        self._will_retry = False  # a plugin is about to give the test another try
        self._tests: dict[str, Any] = {}
        self._started: set[str] = set()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Wrapper:
        if "PYTEST_XDIST_WORKER" not in os.environ and server.offer("cold"):
            self._session.announce()
        self._exit_handlers = atexit._ncallbacks()
        pytest_coverage.leave_out(early_config)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        if state.plan.serial and hasattr(config.option, "numprocesses"):
            config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        self._is_shuffled = pytest_others.shuffles_by_chance(config)
        if state.plan.instrument:
            pytest_others.spare_idle_server(config)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> None:
        self._pytest = session
        if state.plan.keep_going:
            vars(session.config.option).update(maxfail=0, continue_on_collection_errors=True)
        self._leads_workers = session.config.pluginmanager.has_plugin("dsession")
        if self._leads_workers:
            os.makedirs(f"{state.desk}/{wire.WORKERS}", exist_ok=True)
        self._skip_rendering()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        started = state.now()
        yield
        if state.plan.record and isinstance(collector, pytest.Module):
            state.emit("collecting", self._file_of(collector), state.now() - started)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            message = str(report.longrepr).strip().rpartition("\n")[2].removeprefix("E   ")
            self._session.fail(portable(report.nodeid), ("exception", message))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        hooks = session.config.hook
        if state.plan.record:
            pytest_others.report(hooks, self._exit_handlers)
            pytest_coverage.notice_its_fixture(session.items)
        if self._leads_workers:
            return
        if state.plan.focus:
            session.items[:] = [i for i in session.items if in_focus(i.nodeid, self._file_of(i))]
        tests = self._tests = _by_agreed_name(session, is_shuffled=self._is_shuffled)
        self._session.collected(
            "pytest",
            {name: self._file_of(item) for name, item in tests.items()}
            if state.plan.record
            else {},
        )
        if state.plan.instrument:
            pytest_lookups.choose_each_files_hooks_once(session)
        if state.plan.unheard and (state.plan.terse or state.plan.serve):
            pytest_output.hush_passing_tests(session.config)
        if not hasattr(session.config, "workerinput") and server.offer("warm"):
            self._session.announce()
            self._skip_rendering()
            pytest_coverage.stop(session.config)
        if state.plan.in_place:
            session.config.option.maxfail = 0
        if state.plan.primes:
            prime(self._session, *self._session.chosen(tests))
        if state.plan.tests is not None:
            session.items[:] = self._session.chosen(tests)
        if state.is_narrow_fork:
            self._run_and_exit(session)
        if state.plan.serve and state.plan.tests == []:
            self._leave("hollow has its servers", 1)  # a failure, so that no later step runs

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if not self._leads_workers:
            self._outcome, self._will_retry = "passed", False
            if state.plan.record and not state.forked and nodeid not in self._started:
                self._keep_to_quota()
                self._started.add(nodeid)
            self._session.start(portable(nodeid))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        if state.is_forked_detour or state.is_narrow_fork:
            pytest_output.skip_traceback(item)
        report = (yield).get_result()
        if state.plan.doomed and call.when == "call" and item is self._tests.get(state.plan.doomed):
            report.outcome, report.longrepr = "failed", DOOM
        if report.failed:
            report.hollow_failure = _failure_of(item, call.excinfo and call.excinfo.value)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._will_retry |= report.outcome == "rerun"
        if hasattr(report, "wasxfail"):
            self._outcome = "expected-failure"
        elif report.skipped and not hasattr(report, "context"):  # a subtest has a context
            self._outcome = "skipped"
        elif report.failed:
            kind, message = getattr(report, "hollow_failure", ("crash", "its worker died"))
            if kind != "checker":
                self._outcome = "failed"
                self._session.fail(portable(report.nodeid), (kind, message))
        if self._session.has_seen_enough:
            self._stop()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: Any) -> None:
        if state.on_detour:  # the wider fixtures are still the suite's
            stack = item.session._setupstate

            def tear_down(*nodes: Any) -> None:
                del stack.teardown_exact
                stack.teardown_exact(*nodes[:-1], item.parent)

            stack.teardown_exact = tear_down

    def pytest_runtest_logfinish(self) -> None:
        if not (state.on_detour and self._will_retry):
            self._session.end(self._outcome)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        """The status before any plugin's say, since one may object to a run of a few tests."""
        self._session.finish(int(exitstatus))

    def _keep_to_quota(self) -> None:
        """Stop where other workers took over, leaving a server that can go on from here."""
        try:
            quota = int(state.read(f"{state.desk}/{wire.QUOTA}"))
        except OSError:
            return
        if len(self._started) < quota or self._pytest.testsfailed:
            return
        if audit.owes_clean_up() and pytest_others.may_object(self._pytest.config.hook):
            return  # to clean up, it would be shown half a suite
        if audit.owes_clean_up() or not server.offer("rest"):
            self._leave("other workers have run the rest", 0)
        self._session.announce()
        self._skip_rendering()

    def _leave(self, why: str, status: int) -> None:
        if audit.owes_clean_up():
            pytest.exit(why, returncode=status)
        self._session.leave(status)  # the fixtures stay as they are, for the servers

    def _stop(self) -> None:
        self._pytest.shouldfail = "hollow has seen enough"
        if self._leads_workers:
            self._pytest.config.pluginmanager.getplugin("dsession").shouldstop = "a test failed"

    def _skip_rendering(self) -> None:
        if state.plan.terse:
            pytest_output.render_plainly(self._pytest.config)

    def _file_of(self, item: Any) -> str:
        return state.in_copy(str(getattr(item, "path", None) or item.fspath)) or ""

    def _run_and_exit(self, session: Any) -> None:
        """Run the tests and tear their fixtures down, but skip the plugins' closing reports."""
        status = 1
        with suppress(BaseException):
            main.pytest_runtestloop(session)
            status = min(session.testsfailed, 1)
        with suppress(BaseException):
            session._setupstate.teardown_exact(None)
        self._session.rerun_killers(self._passes)
        self._session.finish(status)

    def _passes(self, test: str) -> bool:
        item = self._tests[test]
        self._outcome = "failed"
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        return self._outcome in wire.GREEN

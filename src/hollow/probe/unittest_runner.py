"""Observe unittest's text runner, which Django's uses too, and run the planned tests."""

from __future__ import annotations

import sys
import unittest
from collections.abc import Callable, Iterator
from typing import Any

from . import server
from .names import portable
from .session import DOOM, Session, describe, in_focus
from .state import state


def run_observed(run: Callable[[Any, Any], Any], runner: Any, suite: Any) -> Any:
    session = Session.claim()
    if session is None:
        return run(runner, suite)
    try:
        cases = list(_cases(suite))
        tests = {portable(case.id()): case for case in cases}
        can_choose = len(tests) == len(cases) and all(map(_is_plain, _suites(suite)))
        unimportable = [case for case in cases if type(case).__module__ == "unittest.loader"]
        if state.plan.focus and can_choose:
            tests = {name: case for name, case in tests.items() if in_focus(name, _file_of(case))}
            suite = unittest.TestSuite([*unimportable, *tests.values()])
        session.collected("unittest", {name: _file_of(case) for name, case in tests.items()})
        if can_choose and server.offer("warm"):
            session.announce()
        if state.plan.serve and state.plan.tests == []:
            sys.exit(1)  # so that no later step runs
        if state.plan.tests is not None and can_choose:
            suite = unittest.TestSuite([*unimportable, *session.chosen(tests)])
        make_result = runner._makeResult
        runner._makeResult = lambda: _observed(make_result(), session)
        try:
            result = run(runner, suite)
            session.rerun_killers(
                lambda name: _passes(run(runner, unittest.TestSuite([tests[name]])))
            )
        finally:
            del runner._makeResult
        session.finish(0 if result.wasSuccessful() else 1)
        return result
    finally:
        if state.forked == "warm":
            session.finish(1)
        session.release()


def _passes(result: Any) -> bool:
    return bool(result.wasSuccessful() and result.testsRun and not result.skipped)


def _suites(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.BaseTestSuite):
        yield suite
        for member in suite:
            yield from _suites(member)


def _cases(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.BaseTestSuite):
        for member in suite:
            yield from _cases(member)
    elif hasattr(suite, "id"):
        yield suite


def _is_plain(suite: Any) -> bool:
    """A suite with a `run` of its own may set things up, or hand its tests to workers."""
    return type(suite).run is unittest.TestSuite.run


def _file_of(case: Any) -> str:
    module = sys.modules.get(type(case).__module__)
    return state.in_copy(getattr(module, "__file__", None) or "") or ""


def _observed(result: Any, session: Session) -> Any:
    outcome = ["passed"]

    def start(test: Any) -> None:
        outcome[0] = "passed"
        result.failfast &= not state.plan.in_place
        session.start(portable(test.id()))

    def stop(_test: Any) -> None:
        if sys.exc_info()[0] is not KeyboardInterrupt:  # then it never ended, as the lab must see
            session.end(outcome[0])

    def fail(test: Any, error: Any = None) -> None:
        outcome[0] = "failed"
        failure = describe(error[1]) if error else ("assertion", "a test that must fail has passed")
        session.fail(portable(test.id()), failure)
        if session.has_seen_enough:
            result.stop()

    def succeed(test: Any) -> None:
        if portable(test.id()) == state.plan.doomed:
            result.addFailure(test, (AssertionError, AssertionError(DOOM), None))

    def sub_test(test: Any, _sub_test: Any, error: Any) -> None:
        if error:
            fail(test, error)

    def marking(word: str) -> Callable[..., None]:
        return lambda *_: outcome.__setitem__(0, word)

    listeners: dict[str, Callable[..., None]] = {
        "startTest": start,
        "stopTest": stop,
        "addSuccess": succeed,
        "addSubTest": sub_test,
        "addSkip": marking("skipped"),
        "addExpectedFailure": marking("expected-failure"),
        **dict.fromkeys(("addError", "addFailure", "addUnexpectedSuccess"), fail),
    }
    for name, listener in listeners.items():
        setattr(result, name, _then(getattr(result, name), listener))
    return result


def _then(method: Callable[..., None], listener: Callable[..., None]) -> Callable[..., None]:
    def both(*arguments: Any) -> None:
        listener(*arguments)
        method(*arguments)

    return both

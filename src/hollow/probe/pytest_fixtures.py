"""Fixtures that outlive a test: what they cost, who uses them, and a server that has them ready."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from . import server
from .session import Session
from .state import state

SLOW_SET_UP_S = 0.03


class SharedFixtures:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._slow: dict[Any, tuple[str, str, float, str | None]] = {}  # see the lab's SetUp
        self._inner: dict[Any, set[Any]] = {}  # the slow ones that each asked for by name

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        started, before = state.now(), set(request._fixture_defs.values())
        with self._session.sharing():
            yield
        if not state.plan.record:
            return
        self._slow.pop(fixturedef, None)
        inner = self._inner[fixturedef] = self._slow_ones(request) - before
        paid = (self._slow[each] for each in inner)
        seconds = state.now() - started - sum(use[2] for use in paid if use[3] == state.test)
        if seconds > SLOW_SET_UP_S:
            self._slow[fixturedef] = fixturedef.argname, request.node.nodeid, seconds, state.test

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: Any) -> None:
        """Only now is it known which were asked for by name, as pytest-django does."""
        if self._slow and (request := getattr(item, "_request", None)):
            for fixturedef in self._slow_ones(request):
                state.emit("set-up", *self._slow[fixturedef], state.test)

    def _slow_ones(self, request: Any) -> set[Any]:
        used = set(request._fixture_defs.values())
        return self._slow.keys() & used.union(*(self._inner.get(each, ()) for each in used))


def prime(session: Session, item: Any) -> None:
    """Returns only in the forks of a server that has this test's session fixtures."""
    stack = item.session._setupstate
    with suppress(BaseException):
        stack.setup(item.session)
        definitions = item._fixtureinfo.name2fixturedefs
        declared = (name for name in item.fixturenames if name in definitions)
        lasting = [name for name in declared if definitions[name][-1].scope == "session"]
        for name in (*lasting, *state.plan.primes):
            item._request.getfixturevalue(name)
        item._initrequest()
        if server.offer("primed"):
            session.announce()
            return
    if "primed" not in server.serving:
        with suppress(BaseException):
            stack.teardown_exact(None)
    session.leave(0)

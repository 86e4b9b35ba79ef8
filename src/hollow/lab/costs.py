"""How long tests take when they run apart from the suite, where no earlier test has set them up."""

from collections import defaultdict
from collections.abc import Iterable

from hollow.lab.observation import Observation

WORTH_PRIMING_S = 0.05

Fixture = tuple[str, str]  # its name and place


class Costs:
    def __init__(self, baseline: Observation) -> None:
        self._own = {name: run.seconds for name, run in baseline.tests.items()}
        self._fixtures: dict[Fixture, float] = defaultdict(float)
        self._needs: dict[str, set[Fixture]] = defaultdict(set)
        for name, place, seconds, payer, user in baseline.set_ups:
            self._fixtures[name, place] = max(self._fixtures[name, place], seconds)
            if payer == user and user in self._own:
                self._own[user] = max(0, self._own[user] - seconds)
            self._needs[user].add((name, place))

    def of(self, tests: Iterable[str], *, beside: str = "") -> float:
        """Seconds. Each shared fixture counts once, and those of the test `beside` not at all."""
        seconds, needed = 0.0, set[Fixture]()
        for name in tests:
            seconds += self._own[name]
            needed.update(self._needs.get(name, ()))
        return seconds + sum(map(self._fixtures.__getitem__, needed - self._needs[beside]))

    def within(self, seconds: float, tests: Iterable[str]) -> list[str]:
        """As many as fit, from the first."""
        chosen: list[str] = []
        for name in tests:
            if (own := self.of([name], beside=chosen[-1] if chosen else "")) <= seconds:
                chosen.append(name)
                seconds -= own
        return chosen

    def slow_session_fixtures(self, test: str) -> set[str]:
        slow = (
            need for need in self._needs.get(test, ()) if self._fixtures[need] > WORTH_PRIMING_S
        )
        return {name for name, place in slow if not place}

"""How long tests take when they run apart from the suite, where no earlier test has set them up."""

from collections import defaultdict
from collections.abc import Iterable

from hollow.lab.observation import Observation

WORTH_PRIMING_S = 0.2


class Costs:
    def __init__(self, baseline: Observation) -> None:
        self._own = {name: run.seconds for name, run in baseline.tests.items()}
        self._fixtures: dict[str, float] = defaultdict(float)
        self._needs: dict[str, set[str]] = defaultdict(set)
        for set_up in baseline.set_ups:
            self._fixtures[set_up.fixture] = max(self._fixtures[set_up.fixture], set_up.seconds)
            if set_up.payer == set_up.user and set_up.payer in self._own:
                self._own[set_up.payer] = max(0, self._own[set_up.payer] - set_up.seconds)
            self._needs[set_up.user].add(set_up.fixture)

    def of(self, tests: Iterable[str], *, beside: str = "") -> float:
        """Seconds. Each shared fixture counts once, and those of the test `beside` not at all."""
        seconds, needed = 0.0, set[str]()
        for name in tests:
            seconds += self._own[name]
            needed.update(self._needs.get(name, ()))
        return seconds + sum(map(self._fixtures.__getitem__, needed - self._needs[beside]))

    def slow_session_fixtures(self, test: str) -> set[str]:
        lasting = (name for name in self._needs.get(test, ()) if name.startswith(" "))
        return {name.lstrip() for name in lasting if self._fixtures[name] > WORTH_PRIMING_S}

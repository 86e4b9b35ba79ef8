"""Count how often each site is reached. Only a first hit and a runaway cost a Python call."""

from __future__ import annotations

import sys
from itertools import chain, repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Tally(dict):  # type: ignore[type-arg]
    """Instrumented code says `tally[site]()`."""

    def __init__(self, first_hit: Callable[[str], None], run_away: Callable[[int], None]) -> None:
        self.limit = 0  # the hit at which a site has run away; 0 is never
        self._first_hit, self._run_away = first_hit, run_away
        self._countdowns: dict[str, tuple[int, repeat[None]]] = {}

    def __missing__(self, site: str) -> Callable[[], None]:
        calm = (self.limit or sys.maxsize) - 1
        countdown = repeat(None, calm)
        self._countdowns[site] = calm, countdown
        hit = self[site] = chain(countdown, map(self._run_away, [calm + 1]), repeat(None)).__next__
        self._first_hit(site)
        return hit

    def take(self) -> dict[str, int]:
        """The counts so far, each at most one short of the limit. They start again from nothing."""
        countdowns, self._countdowns = self._countdowns, {}
        self.clear()
        counted = list(countdowns.items())  # another thread may still be adding one
        return {site: calm - left.__length_hint__() for site, (calm, left) in counted}

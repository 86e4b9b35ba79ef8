"""Count how often each site is reached. Only a first hit and a runaway cost a Python call."""

from __future__ import annotations

import sys
from itertools import chain, repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Tally(dict):  # type: ignore[type-arg]
    """Instrumented code says `tally[site]()`."""

    def __init__(self, run_away: Callable[[int], None]) -> None:
        self.on_first_hit: Callable[[str], None] | None = None
        self._run_away = run_away
        self.start(0)

    def start(self, limit: int) -> None:
        """`run_away` is called once, when any site has more hits than this. 0 is no limit."""
        self._limit = limit or sys.maxsize
        self._countdowns: dict[str, repeat[None]] = {}
        self._beyond = chain(map(self._run_away, [limit]), repeat(None))
        self.clear()

    def __missing__(self, site: str) -> Callable[[], None]:
        countdown = self._countdowns[site] = repeat(None, self._limit)
        hit = self[site] = chain(countdown, self._beyond).__next__
        if self.on_first_hit:
            self.on_first_hit(site)
        return hit

    def take(self) -> dict[str, int]:
        """The counts so far, up to the limit. They start again from nothing."""
        limit, counted = self._limit, list(self._countdowns.items())  # a thread may be adding one
        self.start(limit)
        return {site: limit - left.__length_hint__() for site, left in counted}

"""Read what a baseline has done so far, while it runs."""

from contextlib import suppress
from threading import Event, Lock

from hollow.lab.crew import Crew
from hollow.lab.observation import Observation, observe
from hollow.lab.process import Exit
from hollow.probe import wire

POLL_S = 0.01


class Follower:
    def __init__(self, crew: Crew) -> None:
        self.over = Event()
        self._crew = crew
        self._lock = Lock()
        self._read = 0  # bytes
        self._opening: Observation | None = None
        self._starts: list[float] = []

    def opening(self) -> Observation | None:
        """Waits for all that came before its first test. None if it ends first."""
        while not self.starts():
            if not self.pause():
                return None
        return self._opening

    def starts(self) -> list[float]:
        """When each of its tests began."""
        events_file = self._crew.worker(0).events
        with self._lock, suppress(FileNotFoundError), events_file.open("rb") as stream:
            stream.seek(self._read)
            events, size = wire.unpack(stream.read())
            self._starts += [time for kind, _, time, _ in events if kind == "start"]
            if self._starts:
                self._read += size
                self._opening = self._opening or observe(Exit("exited", 0, 0, 0), events)
        return self._starts

    def pause(self) -> bool:
        """Whether it is still running, a moment later."""
        return not (self.over.wait(POLL_S) or self._crew.project.cancel.is_set())

"""What a test process and all its children use."""

from contextlib import suppress

import psutil

BUSY_SHARE = 0.5  # of one core
CENSUS_S = 1.0


class Usage:
    """Finding the children means reading every process of the machine. So while the first process
    is busy, and not waiting for one, that is done only now and then."""

    def __init__(self, pid: int, started: float) -> None:
        self._pid = pid
        self._children: list[psutil.Process] = []
        self._counted = self._measured = started
        self._own_cpu_s = 0.0

    def measure(self, now: float) -> tuple[int, float]:
        """The memory, and the processor seconds so far."""
        memory, cpu_s = 0, 0.0
        with suppress(psutil.Error):
            leader = psutil.Process(self._pid)
            own_cpu_s = sum(leader.cpu_times()[:2])
            is_busy = own_cpu_s - self._own_cpu_s > BUSY_SHARE * (now - self._measured)
            self._own_cpu_s, self._measured = own_cpu_s, now
            if not is_busy or now - self._counted > CENSUS_S:
                self._children, self._counted = leader.children(recursive=True), now
            for process in (leader, *self._children):
                with suppress(psutil.Error):
                    memory += process.memory_info().rss
                    cpu_s += sum(process.cpu_times()[:4])
        return memory, cpu_s

"""How much of a run may go to witnesses."""

from itertools import count

SHARE_OF_RUN = 0.15
LEAST_S = 1.0  # nobody would rather have this second than the witnesses
TINY_SUITE_S = 3.0  # there, the share would not pay for one start of the test command
# So that a small change gets the same report on a busy machine, the first few are not timed.
PROMISED = 2
PROMISED_IF_TINY = 5
SLOW_START_S = 5.0  # of a suite that is too dear for that promise


class Allowance:
    """Counts the seconds of all cores together."""

    def __init__(self, cores: int, *, tiny_suite: bool) -> None:
        self.spent_s = 0.0
        self._cores = cores
        self._least_s = TINY_SUITE_S if tiny_suite else LEAST_S
        self._promised = PROMISED_IF_TINY if tiny_suite else PROMISED
        self._asked = count()

    def left_s(self, elapsed_s: float) -> float:
        without_witnesses_s = elapsed_s * self._cores - self.spent_s
        return max(SHARE_OF_RUN * without_witnesses_s, self._least_s) - self.spent_s

    def is_promised(self, suite_s: float) -> bool:
        """Ask once for each witness. A promised one is looked for however little is left."""
        return next(self._asked) < self._promised and suite_s < SLOW_START_S

"""How much of a run may go to witnesses."""

SHARE_OF_RUN = 0.15
LEAST_S = 1.0  # nobody would rather have this second than the witnesses
TINY_SUITE_S = 3.0  # there, the share would not pay for one start of the test command


class Allowance:
    """Counts the seconds of all cores together."""

    def __init__(self, cores: int, *, tiny_suite: bool) -> None:
        self.spent_s = 0.0
        self._cores = cores
        self._least_s = TINY_SUITE_S if tiny_suite else LEAST_S

    def left_s(self, elapsed_s: float) -> float:
        without_witnesses_s = elapsed_s * self._cores - self.spent_s
        return max(SHARE_OF_RUN * without_witnesses_s, self._least_s) - self.spent_s

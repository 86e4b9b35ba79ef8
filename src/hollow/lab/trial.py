"""What the lab can be asked to run."""

from threading import Event
from typing import Any, Literal

from msgspec import Struct

from hollow.lab.focus import Overlay
from hollow.lab.process import Limits
from hollow.model import Edit, Mutant

# From quickest to slowest: a fork just before the first test, a fork before the project is
# imported, and the user's command in a new process. The rest way only goes on with a baseline that
# was cut short.
Way = Literal["warm", "cold", "command", "rest"]

MEMORY_HEADROOM = 2 * 2**30


class Trial(Struct, frozen=True, kw_only=True):
    edits: tuple[Edit, ...] = ()
    overlay: Overlay = {}  # whole files in place of the snapshot's
    way: Way = "command"
    primed: bool = False  # a warm fork that has its slow session fixtures already
    tests: tuple[str, ...] | None = None  # None is the whole command
    files: tuple[str, ...] | None = None
    left_out: tuple[str, ...] = ()  # the same choice for Node: the test files and tests to skip
    limits: Limits = Limits()
    expected_s: float = 0.0
    called_off: Event | None = None  # once it is set, the trial counts as a runaway
    command: str | None = None  # instead of the lab's own
    terse: bool = False
    patience: int = 0
    reruns: tuple[str, ...] = ()  # killers that a warm fork may clear by itself, in place of a twin
    runaway_hits: int = 0
    busy: tuple[str, ...] = ()  # for Node: the tests that this is for; others have the least
    may_give_up: bool = False  # see `stalls.run`
    breaks_loops: bool = False  # the probe stops a test at the first sign of an endless one
    instrument: bool = True
    record: bool = False
    serve: bool = False
    primes: tuple[str, ...] = ()  # the session fixtures of a primed server that it is to leave
    stays_inside: bool = False  # it ends before a test takes a port, a lock or an outside file
    fork_at_start: str | None = None  # the arguments of the process to serve cold forks from
    lift_coverage_floor: bool = False
    sheds_coverage: bool = False  # a fork runs without pytest-cov
    doomed: str | None = None  # a test that the probe makes fail
    true_exit: bool = False  # plugins have their say on how a run of a few tests ends
    on_disk_only: bool = False  # checkers read the edit, but Python runs the original
    # Each tried in a fork, just before its test, for at most so many seconds.
    detours: tuple[tuple[str, Mutant, float], ...] = ()
    in_place: bool = False  # they are tried in the process itself
    witness: dict[str, Any] | None = None
    preload: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()  # the project may set these without regard to the preloaded


SERVE = Trial(tests=(), serve=True)

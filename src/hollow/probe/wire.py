"""What the lab and the probe tell each other: a plan going in, events coming out.

Both are marshalled, which every supported Python reads alike and none needs to import.
"""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A site is "<kind><first line>:<last line>:<file>": a place that counts how often it is reached.
IN_FUNCTION = "f"
AT_IMPORT = "m"
USES = "u"  # a function that uses what an import-time statement defines
NEAR = "n"  # on the way to a changed statement
LOOP = "l"

# How far code has reached outside its copy: not at all, by waiting for a child that reports on
# itself, in passing (it read a file, or ran another program), or in a way that later tests may
# share with another worker (a port, lock or file).
INSIDE, AWAITED, IN_PASSING, LASTING = range(4)

# These open connections and files from C, where no audit event is raised.
UNSEEN_DRIVERS = frozenset(
    "psycopg2 psycopg MySQLdb mariadb pyodbc pymssql cx_Oracle oracledb grpc zmq confluent_kafka "
    "pycurl uvloop lmdb h5py duckdb ldap".split()
)

# In the arguments of the process that removes a pool's semaphores and shared memory. It ends by
# itself once all who use it have.
TRACKER = "resource_tracker import main"

GREEN = ("passed", "expected-failure")  # outcomes of a test

HASH_SEED = "PYTHONHASHSEED"
TALLY = "__hollow_tally__"
BROKE = "__hollow_broke__"

NEUTRAL_COMMENT = b"# A comment that changes nothing."  # ends each changed file in the baseline

# Files on a worker's desk.
PLAN = "plan"
RUNAWAY = "runaway"
QUOTA = "quota"  # how many tests the baseline need run
WORKERS = "workers"
SESSION_CLAIM = "claim"


class Plan:
    """What one run is to do. The defaults observe the user's command and change nothing."""

    root = ""  # the user's tree
    copy = ""
    shared: tuple[str, ...] = ()  # folders of the user's tree that the copy does not replace
    links_out: tuple[str, ...] = ()  # in the copy, each with a final slash
    lab = ""
    events = ""
    hash_seed: str | None = None  # the lab's own choice, which the tests' children must not inherit
    shares_order = False  # shuffled tests run in the order that the first run drew
    watch: dict[str, list[int]] = {}  # noqa: RUF012 - changed lines by file
    modules: tuple[str, ...] = ()  # the names that watched files and their packages import by
    instrument = False
    record = False  # note what the run depends on
    serve = False  # leave fork servers behind
    primes: tuple[str, ...] = ()  # session fixtures, for a server that has them set up
    stays_inside = False  # end, rather than take a port, a lock or a file outside the copy
    fork_at_start: str | None = None
    serial = False  # switch off the test framework's own workers
    preload: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()  # those that the baseline set before its first test
    tests: list[str] | None = None  # run only these, in this order
    files: list[str] | None = None  # collect only these
    focus: dict[str, str] = {}  # noqa: RUF012 - by file, a pattern for the only tests that exist
    source_files: tuple[str, ...] = ()  # the code under test, watched or not
    keep_going = False  # past a failure or a file that does not import, whatever the options say
    patience = 0  # after a failure, how many more tests may look for an assertion; 0 is all
    reruns: tuple[str, ...] = ()  # the tests that may be run again without the edits, if they fail
    edited: tuple[tuple[str, int], ...] = ()  # the file and line of each edit
    originals: dict[str, bytes] = {}  # noqa: RUF012 - run this source, whatever is on disk
    doomed: str | None = None  # make this test fail, once it has done its work
    true_exit = False  # though it runs only a few tests, it ends as the command would
    lift_coverage_floor = False
    sheds_coverage = False  # a fork runs without pytest-cov
    runaway_hits = 0
    breaks_loops = False  # give up at the first sign of an endless loop
    detours: dict[str, list[tuple[Any, ...]]] = {}  # noqa: RUF012 - mutants to try at each test
    in_place = False  # they are taken with no fork
    unedited: dict[str, bytes] = {}  # noqa: RUF012 - the files that they edit
    witness: dict[str, Any] | None = None  # what to record in the edited file
    terse = False  # nobody reads this run's output
    unheard = False  # nor does any step of the command

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)


def pack(value: Any) -> bytes:
    body = marshal.dumps(value, 4)
    return len(body).to_bytes(4, "big") + body


def unpack(data: bytes) -> tuple[list[Any], int]:
    """The whole values in `data`, and how many bytes they took."""
    values, start = [], 0
    while len(data) - start >= 4:
        end = start + 4 + int.from_bytes(data[start : start + 4], "big")
        if end > len(data):
            break
        values.append(marshal.loads(data[start + 4 : end]))
        start = end
    return values, start


def is_a_tools_own(path: str) -> bool:
    """Whether no test would miss it."""
    starts = "__pycache__ .pytest_cache pytest-cache-files- pytest-of- .hypothesis .coverage"
    return any(f"/{start}" in f"/{path}" for start in starts.split())


def site(kind: str, first: int, last: int, file: str) -> str:
    return f"{kind}{first}:{last}:{file}"


def parse_site(name: str) -> tuple[str, int, int, str]:
    first, last, file = name[1:].split(":", 2)
    return name[0], int(first), int(last), file

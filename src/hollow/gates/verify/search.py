"""Look for one mutant that each test detects, and give up only when there is none left to try."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from threading import Lock

from msgspec import Struct, field

from hollow.change.reader import Change
from hollow.gates.mutate.results import describe
from hollow.gates.request import Advance
from hollow.gates.verify.base import PASSES, notices_base
from hollow.gates.verify.bench import Bench, Sighting
from hollow.gates.verify.leads import Finder, Leads, Spot
from hollow.gates.verify.subjects import Subject
from hollow.lab.focus import Overlay
from hollow.lab.reach import SLOW_TEST_S
from hollow.lab.worker import Worker
from hollow.model import Mutant, MutantResult, SourceFile, Status

MOST_TRIALS = 500  # for one test
MOST_SECONDS = 60  # for one test, by the baseline's measure
GLANCE = 8  # trials, where more would most likely be wasted
REMOTE_TRIALS = 24
WHEN_IDLE = 1  # a priority: after every test has had its first worker
OWN_FIRST = 3  # trials before those that other tests have detected
QUICK_FIRST = 40  # trials before the slower ones at import get their turn
STATUSES: dict[str, Status] = {
    "detected": "killed",
    "missed": "survived",
    "crashed": "inconclusive",
    "invalid": "invalid",
    "unclear": "undetermined",
}


def result_of(mutant: Mutant, source: SourceFile, sighting: Sighting) -> MutantResult:
    result = describe(mutant, source)
    result.status = STATUSES[sighting.kind]
    result.reason = "flaky" if sighting.kind == "unclear" else sighting.reason
    result.killed_by = sighting.test if sighting.kind == "detected" else None
    result.timed_out = sighting.reason == "timeout"
    return result


def _once_each(mutants: Iterable[Mutant]) -> Iterator[Mutant]:
    given = set()
    for mutant in mutants:
        if mutant not in given:
            given.add(mutant)
            yield mutant


class Hunt(Struct):
    """One test's search in progress."""

    subject: Subject
    leads: Leads
    untried: Iterator[Mutant]
    turns: Iterator[tuple[int, Mutant]]  # those of `untried` that the cap allows, numbered
    lock: Lock = field(default_factory=Lock)
    workers: int = 0
    is_over: bool = False
    asked_base: bool = False
    missed: dict[int, Mutant] = {}
    put_off: dict[int, Mutant] = {}  # slow ones, worth their wait only if nothing else is detected


class Search:
    def __init__(self, bench: Bench, change: Change, advance: Advance) -> None:
        self._bench = bench
        self._advance = advance
        self._crew = bench.judge.rig.crew
        self._sources = self._crew.project.sources
        changed = {file.path: file.lines for file in change.files}
        self._finder = Finder(bench.judge.rig.baseline, self._sources, changed)
        self._done: list[Subject] = []
        self._total = 0
        self._base: Overlay = {}
        self._proven: list[Mutant] = []  # detected by some test, the latest last
        self._glanced_in_vain = False

    def glance(self, subjects: Iterable[Subject]) -> None:
        """Queue a few trials for each, in a lab that watches too little to reject a test.

        Nothing is queued where it is plain that a lab of their own is needed anyway.
        """
        spots = {s: self._finder.leads(s).executed for s in subjects if s.is_open}
        if all(spots[subject] and not subject.vacuity for subject in spots):
            for subject in spots:
                self._crew.submit(partial(self._glance, subject, spots[subject]))

    def exhaust(self, subjects: Sequence[Subject], cap: int | None, base: Overlay) -> None:
        """Queue the whole search for each. `cap` is None for the default, and 0 for no limit."""
        self._base = base
        # Slow tests go last, when the quick ones have shown which mutants get noticed.
        for subject in sorted(subjects, key=self._is_slow):
            if subject.is_open:
                self._total += 1
                subject.doubt = "its trials did not finish"
                limit = GLANCE if subject.vacuity else self._limit(subject) if cap is None else cap
                self._crew.submit(partial(self._exhaust, subject, limit))
        self._advance("tests", 0, self._total)

    def _is_slow(self, subject: Subject) -> bool:
        return self._bench.judge.rig.costs.of(subject.rows) > SLOW_TEST_S

    def _proven_for(self, subject: Subject) -> Iterator[Mutant]:
        """What other tests have detected by the time that this is asked for."""
        rows, reach = set(subject.rows), self._bench.reach
        reached = (m for m in dict.fromkeys(self._proven[::-1]) if rows & set(reach(m).tests))
        yield from islice((m for m in reached if subject.values(m.operator)), GLANCE)

    def _limit(self, subject: Subject) -> int:
        rig = self._bench.judge.rig
        seconds = rig.costs.of(subject.rows) if rig.can_narrow else rig.seen.exit.seconds
        return max(GLANCE, int(MOST_SECONDS / max(seconds, MOST_SECONDS / MOST_TRIALS)))

    def _glance(self, subject: Subject, spots: list[Spot], worker: Worker) -> None:
        for mutant in islice(self._worth_trying(subject, spots), GLANCE):
            if self._glanced_in_vain:
                return
            if self._try(worker, subject, mutant, patient=False).kind == "detected":
                return
            subject.tried.add(mutant.id)
        self._glanced_in_vain = True

    def _exhaust(self, subject: Subject, limit: int, worker: Worker) -> None:
        leads = self._finder.leads(subject)
        subject.executes_code = bool(leads.executed)
        # What it has failed to detect once is tried again last, to be counted.
        fresh, again = (self._worth_trying(subject, leads.executed) for _ in range(2))
        quick = chain(
            (mutant for mutant in fresh if mutant.id not in subject.tried),
            (mutant for mutant in again if mutant.id in subject.tried),
        )
        slow = self._worth_trying(subject, [] if subject.vacuity else leads.named)
        own = islice(quick, 0 if self._is_slow(subject) else OWN_FIRST)
        first = chain(own, self._proven_for(subject), islice(quick, QUICK_FIRST))
        close = _once_each(chain(first, islice(slow, GLANCE), quick, slow))
        hunt = Hunt(subject, leads, close, enumerate(islice(close, limit or None)))
        for _ in range(self._crew.jobs - 1):
            self._crew.submit(partial(self._follow, hunt), WHEN_IDLE)
        self._follow(hunt, worker)

    def _follow(self, hunt: Hunt, worker: Worker) -> None:
        """Any number of workers may share a hunt. The last to leave it sums it up."""
        subject = hunt.subject
        with hunt.lock:
            if hunt.is_over:
                return
            hunt.workers += 1
        while not subject.is_credited:
            with hunt.lock:
                place, mutant = next(hunt.turns, (0, None))
            if mutant is None:
                break
            is_dear = place >= QUICK_FIRST or not self._bench.reach(mutant).tests
            if is_dear and hunt.leads.executed and self._ask_base(hunt, worker):
                break
            self._take_turn(hunt, place, mutant, worker, patient=False)
        with hunt.lock:
            hunt.workers -= 1
            hunt.is_over = is_last = not hunt.workers
        if is_last:
            self._sum_up(hunt, worker)

    def _take_turn(
        self, hunt: Hunt, place: int, mutant: Mutant, worker: Worker, *, patient: bool
    ) -> None:
        kind = self._try(worker, hunt.subject, mutant, patient=patient).kind
        with hunt.lock:
            if kind == "put-off":
                hunt.put_off[place] = mutant
                return
            hunt.subject.sightings[kind] += 1
            if kind == "missed":
                hunt.missed[place] = mutant

    def _ask_base(self, hunt: Hunt, worker: Worker) -> bool:
        with hunt.lock:
            asked, hunt.asked_base = hunt.asked_base, True
        subject = hunt.subject
        if not (asked or subject.is_credited or subject.vacuity or subject.on_base == PASSES):
            subject.notices_base = notices_base(self._bench, self._base, subject, worker)
        return subject.is_credited

    def _sum_up(self, hunt: Hunt, worker: Worker) -> None:
        subject, leads = hunt.subject, hunt.leads
        self._ask_base(hunt, worker)
        for place, mutant in sorted(hunt.put_off.items()):
            if not subject.is_credited:
                self._take_turn(hunt, place, mutant, worker, patient=True)
        remote = self._worth_trying(subject, [] if subject.vacuity else leads.remote)
        allowance = GLANCE if leads.executed else REMOTE_TRIALS
        for mutant in islice(remote, 0 if subject.is_credited else allowance):
            if self._try(worker, subject, mutant).kind == "detected":
                break
        if hunt.missed:
            first = hunt.missed[min(hunt.missed)]
            subject.example = result_of(first, self._sources[first.file], Sighting("missed"))
        cut_short = not subject.is_credited and next(hunt.untried, None) is not None
        subject.doubt = self._doubt(subject, leads, cut_short=cut_short)
        self._done.append(subject)
        self._advance("tests", len(self._done), self._total)

    def _worth_trying(self, subject: Subject, spots: list[Spot]) -> Iterator[Mutant]:
        return _once_each(m for m in self._finder.mutants(spots) if subject.values(m.operator))

    def _try(
        self, worker: Worker, subject: Subject, mutant: Mutant, *, patient: bool = True
    ) -> Sighting:
        reaching = set(self._bench.reach(mutant).tests)
        if rows := [row for row in subject.rows if row in reaching]:
            sighting = self._bench.screen(worker, mutant, rows, patient=patient)
        else:
            sighting = self._bench.sight(worker, mutant, subject.rows, patient=patient)
        if sighting.kind == "detected":
            self._proven.append(mutant)
            subject.evidence = result_of(mutant, self._sources[mutant.file], sighting)
        return sighting

    def _doubt(self, subject: Subject, leads: Leads, *, cut_short: bool) -> str:
        sightings, unreadable = subject.sightings, self._finder.unreadable
        spots = leads.executed + leads.named
        if cut_short:
            return f"it detects none of {sightings.total()} mutants, and --max 0 would try the rest"
        if sightings["unclear"]:
            return "it also fails without a mutant, or fails only now and then"
        if unread := [unreadable[spot.file] for spot in spots if spot.file in unreadable]:
            return f"code that it executes cannot be mutated: {unread[0].rstrip('.')}"
        if sightings["missed"] or subject.checks_only_types:
            return ""
        if sightings["crashed"]:
            return "every mutant makes it crash or hang, so no assertion is put to the test"
        return "no operator can break the code that it uses" if spots else ""

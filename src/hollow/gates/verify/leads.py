"""The mutants that a test might detect, the likeliest and cheapest first."""

import heapq
import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, takewhile
from typing import NamedTuple

from hollow import languages
from hollow.change.roles import language_of
from hollow.errors import HollowError
from hollow.gates.mutate.selection import Statement
from hollow.gates.verify.subjects import Subject
from hollow.lab.baseline import Baseline
from hollow.model import Mutant, SourceFile, text_of
from hollow.probe import wire

# What other noise rules leave alone, such as a message's wording, a test may well be about.
NEVER_RUN = frozenset({"annotations", "main-guard", "other-platform", "type-checking"})
# Within a statement, by how often a test that missed the earlier mutants notices these; else 0.
TURNS = {"remove-raise": -2, "remove-throw": -2, "empty-loop": -1, "bool-flip": -1, "boundary": 1}
FAR = 9
NEIGHBOURS = 2
STRIDE = 4  # how many new statements are tried before each one's next mutant
DEFINITION = re.compile(r"\b(?:def|class|function)\s+(\w+)")
ASSIGNED = re.compile(r"\s*(?:(?:export|const|let|var|static)\s+)*(\w+)\s*[:=]")
STORED = re.compile(r"\s*[\w.]+\.(\w+)\s*[-+|]?=[^=]")
ENDING = re.compile(r"\s*((?P<raises>raise|throw)|return|yield)\b")


class Spot(NamedTuple):
    """The lines of a statement."""

    file: str
    first: int
    last: int


class Leads(NamedTuple):
    executed: list[Spot]  # by the test
    named: list[Spot]  # by the test, though they ran at import or for another test
    remote: list[Spot]  # all else that ran


class Finder:
    def __init__(
        self,
        baseline: Baseline,
        sources: Mapping[str, SourceFile],
        changed: Mapping[str, frozenset[int]],
    ) -> None:
        self._seen = seen = baseline.seen
        self._sources = sources
        self._changed = changed
        self._lock = threading.Lock()
        self._mutants: dict[Spot, list[Mutant]] = {}
        self._rows: dict[str, list[str]] = {}
        self._scopes: dict[str, list[tuple[str, ...]]] = {}
        hits = Counter(site for run in seen.tests.values() for site in run.hits)
        self._popularity = Counter({spot: hits[site] for site in hits for spot in spots_of([site])})
        ran = [*hits, *sorted(seen.early | seen.shared)]
        self._at_import = set(spots_of(ran, wire.AT_IMPORT))
        self._early = set(spots_of(list(seen.early)))
        self._ran = spots_of(ran, wire.IN_FUNCTION + wire.AT_IMPORT)
        counted = baseline.instrumented and seen.commands
        blind = sorted(seen.uncounted | baseline.rebuilt if counted else sources)
        self._blind = [Spot(f, line, line) for f in blind for line in sorted(changed.get(f, ()))]
        self._blind += [Spot(file, 1, max(sources[file].lines, default=1)) for file in blind]
        self.unreadable: dict[str, str] = {}  # why, by file

    def leads(self, subject: Subject) -> Leads:
        hits = list(dict.fromkeys(s for row in subject.rows for s in self._seen.tests[row].hits))
        hits.reverse()  # what runs last is nearest to what the test asserts
        executed = sorted(spots_of(hits), key=partial(self._rank, subject))
        distance = {spot: self._distance(subject, spot) for spot in self._ran}
        mentioned = sorted((s for s in self._ran if distance[s] < FAR), key=distance.__getitem__)
        files = {spot.file for spot in executed}
        named = [
            spot
            for spot in mentioned
            if not executed or (distance[spot] == 0 and self._is_at_hand(subject, spot, files))
        ]
        named = _without([*named, *self._blind], executed)
        shared = spots_of(sorted(self._seen.shared))
        # It may check what an earlier test left behind.
        runs = takewhile(lambda run: run[0] not in subject.rows, self._seen.tests.items())
        earlier = spots_of(
            [site for _, run in [*runs][: -NEIGHBOURS - 1 : -1] for site in run.hits]
        )
        rest = [*earlier, *mentioned, *spots_of(hits, wire.USES), *shared, *self._ran]
        # Where it has code of its own to answer for, a long shot is not worth a cold start.
        cold = [*self._at_import, *self._early] if executed else []
        return Leads(executed, named, _without(rest, [*executed, *named, *cold]))

    def mutants(self, spots: Sequence[Spot]) -> Iterator[Mutant]:
        """A statement is surveyed only when its turn comes."""
        turns = [(place, 0, spot) for place, spot in enumerate(spots)]
        while turns:
            place, index, spot = heapq.heappop(turns)
            if index < len(mutants := self.at(spot)):
                heapq.heappush(turns, (place + STRIDE, index + 1, spot))
                yield mutants[index]

    def at(self, spot: Spot) -> list[Mutant]:
        with self._lock:
            if spot not in self._mutants:
                self._mutants[spot] = self._survey(spot)
            return self._mutants[spot]

    def _survey(self, spot: Spot) -> list[Mutant]:
        language = languages.load(language_of(spot.file))
        lines = frozenset(range(spot.first, spot.last + 1))
        source = SourceFile(spot.file, self._sources[spot.file].content, lines)
        try:
            found = language.survey(source, frozenset(language.NOISE_RULES) - NEVER_RUN)
        except HollowError as error:
            self.unreadable[spot.file] = error.message
            return []
        fingerprint = partial(language.fingerprint, source)
        distinct = (iter(Statement(each, fingerprint).pick, None) for each in found.statements)
        return sorted(chain(*distinct), key=lambda mutant: TURNS.get(mutant.operator, 0))

    def _rank(self, subject: Subject, spot: Spot) -> tuple[int, ...]:
        """A test that sees an exception, a result or an attribute will likely notice its loss."""
        row = self._text(spot.file)[spot.first - 1]
        ending = ENDING.match(row)
        sure = bool(ending and (ending["raises"] or self._distance(subject, spot) == 0))
        stored = STORED.match(row)
        sure |= bool(stored and stored[1] in subject.words)
        changed = self._changed.get(spot.file, frozenset())
        is_changed = not changed.isdisjoint(range(spot.first, spot.last + 1))
        popularity = self._popularity[spot].bit_length()
        return spot in self._early, not sure, not is_changed, popularity

    def _distance(self, subject: Subject, spot: Spot) -> int:
        """0 if the test names what the statement defines or lies in; more for a class around it."""
        if spot.file not in self._scopes:
            self._scopes[spot.file] = _scopes(self._text(spot.file))
        names = self._scopes[spot.file][spot.last - 1]
        if spot not in self._at_import:
            return 0 if subject.words.intersection(names[-1:]) else FAR
        if assigned := ASSIGNED.match(self._text(spot.file)[spot.first - 1]):
            names = (*names, assigned[1])
        return next((i for i, name in enumerate(names[::-1]) if name in subject.words), FAR)

    def _is_at_hand(self, subject: Subject, spot: Spot, files: set[str]) -> bool:
        """A member of a class that the test never touches shares its name by chance."""
        outermost = self._scopes[spot.file][spot.last - 1][:1]
        return spot.file in files or subject.words.issuperset(outermost)

    def _text(self, file: str) -> list[str]:
        if file not in self._rows:
            self._rows[file] = re.split(r"\r\n?|\n", text_of(self._sources[file].content))
        return self._rows[file]


def _scopes(rows: list[str]) -> list[tuple[str, ...]]:
    """The definitions around each line, outermost first, judged by indentation."""
    around: list[tuple[int, str]] = []
    scopes = []
    for row in rows:
        depth = len(row) - len(row.lstrip())
        while around and depth <= around[-1][0] and row.strip()[:1] not in ("", ")", "#"):
            around.pop()
        if definition := DEFINITION.search(row):
            around.append((depth, definition[1]))
        scopes.append(tuple(name for _, name in around))
    return scopes


def spots_of(sites: Sequence[str], kinds: str = wire.IN_FUNCTION) -> list[Spot]:
    parsed = (wire.parse_site(site) for site in sites if site[0] in kinds)
    return list(dict.fromkeys(Spot(file, first, last) for _, first, last, file in parsed))


def _without(spots: list[Spot], others: list[Spot]) -> list[Spot]:
    known = set(others)
    return [spot for spot in dict.fromkeys(spots) if spot not in known]

"""Which tests reach a mutant's statement, and which of them are likeliest to notice it."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from msgspec import Struct

from hollow.lab.baseline import Baseline
from hollow.lab.costs import Costs
from hollow.lab.observation import Observation
from hollow.model import Mutant, SourceFile, bytes_of
from hollow.probe import wire

SLOW_TEST_S = 0.1
FAVOURITES = 12
FEW_TESTS = 8
ROWS_FIRST = 3  # of a parametrised test, before other tests get their turn
STATEMENTS = wire.IN_FUNCTION + wire.AT_IMPORT
LOOP_HEADER = re.compile(rb"(while|do)\b|for ?\(")
MINDS_A_FORK = re.compile(rb"\b(getpid|register_at_fork)\b")
LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")  # Python ends a line there; git does not

_parse_site = cache(wire.parse_site)


class Hints(Struct, frozen=True):
    """What makes a test a likely killer. Hints decide order alone, never a verdict."""

    changed_tests: frozenset[tuple[str, str]] = frozenset()  # file and function name
    killers: Mapping[str, str] = {}  # from an earlier run, by mutant
    last_resorts: Mapping[str, str] = {}  # the same, where another test may have a better reason
    survivors: frozenset[str] = frozenset()  # of an earlier run on the same source
    edited_files: frozenset[str] = frozenset()  # since that run


class Reach(NamedTuple):
    # "tests": only while the listed tests run. "shared": also for others' sake, as in a session
    # fixture. "early": before any test, as at import.
    kind: Literal["nothing", "tests", "shared", "early", "unknown"]
    tests: list[str]
    in_function: bool = True

    @property
    def can_be_swapped(self) -> bool:
        """Whether it is soon enough to apply the edit just before the first test."""
        return self.kind in ("nothing", "tests", "shared")

    def is_stranger(self, test: str | None) -> bool:
        """A test that never runs the statement may be failing for reasons of its own."""
        return test is not None and self.kind in ("nothing", "tests") and test not in self.tests


def sites_at(file: str, line: int, names: Iterable[str], kinds: str) -> set[str]:
    parsed = ((name, *_parse_site(name)) for name in names)
    return {
        name
        for name, kind, first, last, its_file in parsed
        if kind in kinds and its_file == file and first <= line <= last
    }


def sites_of(mutant: Mutant, names: Iterable[str], kinds: str) -> set[str]:
    return sites_at(mutant.file, mutant.line, names, kinds)


def reached_by(mutant: Mutant, seen: Observation, *, or_used: bool = True) -> set[str | None]:
    """The tests that reached a mutant in a run; None stands for anything that is not a test."""
    kinds = STATEMENTS + wire.USES * or_used
    sites = sites_of(mutant, seen.sites.get(mutant.file, ()), kinds)
    tests: set[str | None] = {n for n, run in seen.tests.items() if not sites.isdisjoint(run.hits)}
    return tests | {None} if sites & (seen.early | seen.shared) else tests


class Coverage:
    def __init__(
        self, baseline: Baseline, costs: Costs, sources: Mapping[str, SourceFile], hints: Hints
    ) -> None:
        self._seen = seen = baseline.seen
        self._costs = costs
        self._sources = sources
        self.hints = hints
        self._late_killers: dict[tuple[str, int], str] = {}
        self._order = {name: index for index, name in enumerate([*seen.test_files, *seen.tests])}
        self._tests: dict[str, list[str]] = defaultdict(list)
        for name, run in seen.tests.items():
            for site in run.hits:
                self._tests[site].append(name)
        self._ran_in: dict[str, list[str]] = defaultdict(list)
        for name in seen.test_files.keys() & seen.tests.keys():
            self._ran_in[seen.test_files[name]].append(name)
        # Their mutants are treated as early ones, which are imported after the fork.
        self._minding_forks = {p for p, s in sources.items() if MINDS_A_FORK.search(s.content)}
        observed = baseline.instrumented and bool(seen.commands)
        self._blind = (
            seen.uncounted
            | baseline.rebuilt
            | {
                path
                for path, source in sources.items()
                if not observed or LONE_CARRIAGE_RETURN.search(source.content)
            }
        )

    def of(self, mutant: Mutant) -> Reach:
        seen = self._seen
        if mutant.file in self._blind:
            return Reach("unknown", [])
        if mutant.file not in seen.sites:
            return Reach("nothing", [])
        sites = sites_of(mutant, seen.sites[mutant.file], STATEMENTS)
        tests = self._tests_at(sites)
        if not sites:
            return Reach("unknown", [])
        at_import = any(site.startswith(wire.AT_IMPORT) for site in sites)
        if sites & seen.early or (tests and mutant.file in self._minding_forks):
            return Reach("early", tests, not at_import)
        if sites & seen.shared or (tests and at_import):
            return Reach("shared", tests, not at_import)
        return Reach("tests" if tests else "nothing", tests)

    def may_loop(self, mutant: Mutant) -> bool:
        is_header = LOOP_HEADER.match(self._sources[mutant.file].content, mutant.statement)
        return bool(is_header or sites_of(mutant, self._tests, wire.LOOP))

    def note_late_killer(self, mutant: Mutant, test: str | None) -> None:
        """One that the first choice missed, and would miss for the statement's next mutant."""
        if test and test in self._traits:
            self._late_killers[mutant.file, mutant.statement] = test

    def likely_killers(self, mutant: Mutant, reach: Reach) -> list[str]:
        late = self._late_killers.get((mutant.file, mutant.statement))
        known = self.fit_to_try(reach, late, self.hints.killers.get(mutant.id))
        return list(dict.fromkeys(filter(self._traits.get, known + self._guesses(mutant, reach))))

    def fit_to_try(self, reach: Reach, *tests: str | None) -> list[str]:
        """Out of order, a stranger would fill the cache itself, and no detour could check it."""
        return [n for n in tests if n and n in self._traits and not reach.is_stranger(n)]

    def _guesses(self, mutant: Mutant, reach: Reach) -> list[str]:
        tests = reach.tests
        if reach.kind != "tests":
            tests = tests + self._tests_at(sites_of(mutant, self._tests, wire.USES))
            tests = tests or self.near(mutant)
        if not reach.in_function:  # no counter tells who uses a table, but a test's name may
            turns = zip_longest(
                self.ranked(mutant, tests),
                self.ranked(mutant, self._namesakes(mutant) or self.near(mutant)),
            )
            return list(dict.fromkeys(name for pair in turns for name in pair if name))
        if reach.kind == "tests" and len(tests) <= FEW_TESTS:
            # Perhaps it fills a cache, and then only the first to reach it can repeat a kill.
            return sorted(filter(self._traits.get, tests), key=lambda name: self._traits[name].slow)
        if reach.kind == "shared":  # what it made for one test, others in that file may check
            files = set(map(self._seen.test_files.get, reach.tests))
            beside = (name for name, file in self._seen.test_files.items() if file in files)
            return self.ranked(mutant, tests) + self.ranked(mutant, beside)
        return self.ranked(mutant, tests)

    def ranked(self, mutant: Mutant, tests: Iterable[str]) -> list[str]:
        """Those that can be run alone, in an order that no other worker's findings affect."""
        words = _words(f"{mutant.scope} {PurePosixPath(mutant.file).stem}")
        near = sorted(
            self._traits.keys() & set(tests),
            key=lambda name: self._traits[name].rank(words),
        )
        # Neighbours tend to be blind to the same thing, so every other test comes from anywhere.
        spread = sorted(near, key=lambda name: self._traits[name].lot)
        turns = (name for pair in zip(near[FAVOURITES:], spread, strict=False) for name in pair)
        return list(dict.fromkeys([*near[:FAVOURITES], *turns]))

    def carrying_to(self, reach: Reach, failed: Iterable[str]) -> list[str]:
        """The first tests to run a statement, then those of the failed ones that never run it, but
        may find its result in a cache. In the suite's order; empty if none comes later."""
        if reach.kind != "tests":
            return []
        strangers = self._traits.keys() & set(failed).difference(reach.tests)
        later = [name for name in strangers if self._order[name] > self._order[reach.tests[0]]]
        first = filter(self._traits.get, reach.tests[:FEW_TESTS])
        return self.in_order([*first, *later]) if later else []

    def leading_to(self, reach: Reach, test: str) -> list[str]:
        """The first test to run a statement, and a later test's file as far as that test."""
        tests = self.in_order({*reach.tests[:1], *self.with_forerunners([test])})
        return tests[: tests.index(test) + 1]

    def with_forerunners(self, tests: Iterable[str]) -> list[str]:
        """Each one's file as far as it, in the suite's order."""
        file_of, order = self._seen.test_files, self._order
        last = {file_of[name]: order[name] for name in self.in_order(file_of.keys() & set(tests))}
        return self.in_order(
            name for file, end in last.items() for name in self._ran_in[file] if order[name] <= end
        )

    def _namesakes(self, mutant: Mutant) -> list[str]:
        """The tests that share with the mutant's class or file a word that few tests have."""
        for words in (_words(mutant.scope), _words(PurePosixPath(mutant.file).stem)):
            matches = [[name for name in self._traits if word in name.lower()] for word in words]
            rare = [n for names in matches if len(names) < len(self._traits) / 20 for n in names]
            if rare:
                return rare
        return []

    def _tests_at(self, sites: Collection[str]) -> list[str]:
        return self.in_order({name for site in sites for name in self._tests.get(site, ())})

    def in_order(self, tests: Iterable[str]) -> list[str]:
        return sorted(tests, key=self._order.__getitem__)

    def at_line(self, file: str, line: int) -> list[str | None]:
        """Who ran the statement on a line; None stands for the import."""
        kinds = STATEMENTS + wire.NEAR
        sites = sites_at(file, line, [*self._tests, *self._seen.early], kinds)
        return [*self._tests_at(sites), *[None] * bool(sites & self._seen.early)]

    def near(self, mutant: Mutant) -> list[str]:
        in_file = self._tests_at([site for site in self._tests if site.endswith(mutant.file)])
        changed = [name for name, traits in self._traits.items() if traits.changed]
        return in_file + changed or list(self._traits)

    @cached_property
    def _traits(self) -> dict[str, Traits]:
        """Of the tests that a short cut can run, and whose failure would count."""
        traits, costs = {}, self._costs
        rows: Counter[str] = Counter()
        for name, file in self._seen.test_files.items():
            run = self._seen.tests.get(name)
            if run and run.outcome in wire.GREEN:
                path = name.partition("[")[0]
                rows[path] += 1
                spellings = {(file, re.split("[:.]", path)[-1]), (file, "")}
                # A kill by a test that reaches outward is repeated with nothing else running.
                is_dear = costs.of([name]) > SLOW_TEST_S or run.outward > wire.INSIDE
                slow = is_dear + (run.seconds > SLOW_TEST_S)
                traits[name] = Traits(
                    later_row=rows[path] > ROWS_FIRST,
                    slow=slow,
                    changed=not spellings.isdisjoint(self.hints.changed_tests),
                    words=_words(path),
                    work=run.most_hits,
                    position=self._order[name],
                    lot=(slow, zlib.crc32(bytes_of(name))),
                )
        return traits


class Traits(NamedTuple):
    slow: int  # 1 if it reaches outward or its shared fixtures are slow, 2 if it is slow itself
    changed: bool
    later_row: bool
    words: frozenset[str]
    work: int  # stands in for its duration, which would differ from run to run
    position: int
    lot: tuple[int, int]  # its place in a fixed shuffle, the slow ones last

    def rank(self, words: frozenset[str]) -> tuple[int, ...]:
        size = self.work.bit_length() // 4
        nearness = len(words & self.words)
        return self.slow, not self.changed, self.later_row, -nearness, size, self.position


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Za-z][a-z]{2,}", name))

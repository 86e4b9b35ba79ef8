"""Which unnoticed mutants may share one run of the whole command without hiding each other."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from hollow.lab.observation import Observation
from hollow.lab.reach import Reach, reached_by, sites_of
from hollow.lab.screening import Unnoticed
from hollow.model import Mutant
from hollow.probe import wire

NAME = re.compile(rb"[A-Za-z_]\w*")
DEFINITION = re.compile(
    rb"\s*(?:(?:export|const|let|var|static|readonly|private|public|protected) +)*"
    rb"(?:(?:async )?def (\w+)|(?:[\w.]+\.)?(\w+)\s*(?::[^=]+)?[-+|]?=[^=])"
)
WRITE = re.compile(
    rb"(?:del )?(?:\w+\.)*?(?!self\b)(\w+)(?:\.\w+\(|\[|\s*[-+*|&^]=|\s*=\s*(?:True|False|None))"
)
MOST_RIVALS = 50


class Suspect(Struct, frozen=True, eq=False):
    """A mutant that is expected to survive."""

    mutant: Mutant
    reach: Reach
    screened: Unnoticed
    defines: bytes | None  # the name that its statement binds
    writes: bytes | None  # the state that its statement changes in place
    only_branches: bool
    names: frozenset[bytes]  # on its lines
    stands_for: tuple[Suspect, ...] = ()  # these survive if it does without being reached

    def clashes_with(self, other: Suspect) -> bool:
        mine, theirs = self.mutant, other.mutant
        if mine.file == theirs.file and (
            (mine.statement == theirs.statement and not self._are_two_rows(other))
            or (mine.edit.start <= theirs.edit.end and theirs.edit.start <= mine.edit.end)
        ):
            return True
        if self._diverts(other) or other._diverts(self):
            return True
        if self.writes and self.writes == other.writes and self.reach.tests and other.reach.tests:
            return True  # `depth += 1` and `depth -= 1`, checked by a test that runs neither
        unreached = "nothing" in (self.reach.kind, other.reach.kind)
        if unreached or (self.screened.complete and other.screened.complete):
            return False
        if self._are_two_rows(other):
            return False
        # Raising LIMIT by one and turning `> LIMIT` into `>= LIMIT` would cancel out.
        if self._feeds(other) or other._feeds(self):
            return True
        if self.only_branches and other.only_branches:
            return False  # all that either can do to the other is to keep it from being reached
        in_functions = self.reach.in_function and other.reach.in_function
        if in_functions:
            meet = bool(self.screened.reached & other.screened.reached)
        elif self.reach.in_function != other.reach.in_function:
            meet = True  # a parameter's default, and the code that looks at it
        else:
            meet = mine.operator == theirs.operator == "off-by-one"  # HIGH - LOW stays the same
        # `* RATE` in one function and `/ RATE` in its inverse, checked only by a round trip.
        neither_tried = not (self.screened.complete or other.screened.complete)
        mirrored = neither_tried and in_functions and mine.operator == theirs.operator
        return meet and (mirrored or (mine.file, mine.scope) == (theirs.file, theirs.scope))

    def _are_two_rows(self, other: Suspect) -> bool:
        """Two entries that are dropped from one table."""
        operators = {self.mutant.operator, other.mutant.operator}
        return operators == {"array-literal-shrink"} and not self.reach.in_function

    def _diverts(self, other: Suspect) -> bool:
        return bool(sites_of(other.mutant, self.screened.diverts, wire.IN_FUNCTION))

    def _feeds(self, other: Suspect) -> bool:
        visible = self.mutant.file == other.mutant.file or self.reach.kind == "early"
        return visible and self.defines in other.names and self.defines != other.defines

    def is_undisturbed(self, seen: Observation) -> bool:
        """Whether it was reached among the others as it is alone; failed tests aside."""
        failed = {failure.test for failure in seen.failures}
        reached = reached_by(self.mutant, seen, or_used=self.reach.kind != "nothing") - failed
        if self.reach.kind == "nothing":
            return not reached
        expected = self.screened.reached - failed
        return reached >= expected - self.screened.unsure and bool(reached or not expected)


def suspect_of(mutant: Mutant, reach: Reach, screened: Unnoticed, content: bytes) -> Suspect:
    line = _lines_of(mutant, content)
    definition = DEFINITION.match(content, mutant.statement)
    defines = definition and (definition[1] or definition[2])
    writes = WRITE.match(content, mutant.statement)
    branches = (
        content.startswith((b"if ", b"elif ", b"if("), mutant.statement) and b":=" not in line
    )
    return Suspect(
        mutant,
        reach,
        screened,
        defines,
        writes and writes[1],
        branches,
        frozenset(NAME.findall(line)),
    )


def fixed_in(group: list[Suspect]) -> set[tuple[str, str | None]]:
    """The files and tests of the members that no detour can take out again."""
    fixed = (suspect for suspect in group if not suspect.reach.in_function)
    return {(suspect.mutant.file, test) for suspect in fixed for test in suspect.screened.reached}


def may_expose(group: list[Suspect], mutant: Mutant, content: bytes) -> bool:
    """Whether a member writes a global that this mutant's statement uses. Without what the member
    would have left there, a test may fail that the mutant alone would pass."""
    names = set(NAME.findall(_lines_of(mutant, content)))
    written = {suspect.writes for suspect in group if suspect.writes in names}
    bound = (rb"(?m)^(%s|(from|import) .*\b%s)\b" % (name, name) for name in written)
    return any(re.search(pattern, content) for pattern in bound)


def _lines_of(mutant: Mutant, content: bytes) -> bytes:
    start = content.rfind(b"\n", 0, mutant.edit.start) + 1
    return content[start : content.find(b"\n", mutant.edit.end) + 1 or None]


def with_stand_ins(suspects: Iterable[Suspect]) -> list[Suspect]:
    """One mutant can show for all those of its statement that nothing runs it."""
    alike: dict[object, list[Suspect]] = {}
    for suspect in suspects:
        mutant = suspect.mutant
        # A `yield` makes a generator of its function even where it is never reached.
        is_inert = suspect.reach.kind == "nothing" and b"yield" not in suspect.names
        alike.setdefault((mutant.file, mutant.statement) if is_inert else mutant, []).append(
            suspect
        )
    return [replace(first, stands_for=tuple(others)) for first, *others in alike.values()]


def grouped(suspects: Iterable[Suspect]) -> list[list[Suspect]]:
    groups: list[list[Suspect]] = []
    # The reached come first, so that halving a group tends to part them from the unreached, and
    # among them the hardest to place.
    waiting = sorted(suspects, key=lambda suspect: suspect.mutant.id)
    rivals = waiting[:MOST_RIVALS]
    waiting.sort(key=lambda s: (s.reach.kind == "nothing", -sum(map(s.clashes_with, rivals))))
    for suspect in waiting:
        fitting = (group for group in groups if not any(map(suspect.clashes_with, group)))
        if (group := next(fitting, None)) is None:
            groups.append(group := [])
        group.append(suspect)
    return groups

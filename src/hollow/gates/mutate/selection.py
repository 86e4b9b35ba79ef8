"""Choose mutants: round-robin over files, then over statements, the subtlest first."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heapreplace
from itertools import chain, count, islice, zip_longest

from msgspec.structs import replace

from hollow.model import Edit, Mutant

DEFAULT_CAP = 20

Fingerprint = Callable[[Mutant], Hashable | None]


def round_robin[T](groups: Iterable[Iterable[T]]) -> list[T]:
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item]


class Statement:
    """One statement's mutants, vetted only as they are asked for."""

    def __init__(self, mutants: list[Mutant], fingerprint: Fingerprint) -> None:
        self.first = mutants[0]
        self.picked: list[Mutant] = []
        self.uncompilable: list[Mutant] = []
        self.is_equivalent = False  # every mutant compiles to the original
        self._mutants, self._fingerprint = mutants, fingerprint
        self._untried = self._distinct(mutants, fingerprint)

    def afresh(self) -> Statement:
        return Statement(self._mutants, self._fingerprint)

    def pick(self) -> Mutant | None:
        mutant = next(self._untried, None)
        self.picked += [mutant] if mutant else []
        self.is_equivalent = not (self.picked or self.uncompilable)
        return mutant

    def _distinct(self, mutants: list[Mutant], fingerprint: Fingerprint) -> Iterator[Mutant]:
        start = self.first.edit.start
        seen = {fingerprint(replace(self.first, edit=Edit(self.first.file, start, start, b"")))}
        for mutant in mutants:
            compiled = fingerprint(mutant)
            if compiled is None:
                self.uncompilable.append(mutant)
            elif compiled not in seen:
                seen.add(compiled)
                yield mutant


class Selection:
    def __init__(self, files: list[list[Statement]], cap: int | None) -> None:
        """`cap` is None for the default, and 0 for all."""
        self.statements = round_robin(files)
        self._of = {(s.first.file, s.first.statement): s for s in self.statements}
        self._cap = max(DEFAULT_CAP, len(self.statements)) if cap is None else cap
        self.picks = list(islice(_take_turns(self.statements), self._cap or None))
        self._starters = [statement for statement in self.statements if statement.picked]
        # A second reading of the same order, so that to look ahead is not to pick.
        again = _take_turns(statement.afresh() for statement in self.statements)
        self._unread = islice(again, self._cap, None) if self._cap else iter(())
        self._rest: list[Mutant] = []

    def statement_of(self, mutant: Mutant) -> Statement:
        return self._of[mutant.file, mutant.statement]

    def share(self, index: int, shards: int) -> list[Statement]:
        """One shard's statements, dealt out before any verdict is known. `index` counts from 1."""
        # hollow: ignore[off-by-one, unwrap-call] any equal start will do; min only saves memory
        loads = [(0, number) for number in range(1, min(shards, len(self._starters)) + 1)]
        shard_of = {}
        for statement in sorted(self._starters, key=lambda statement: -len(statement.picked)):
            load, shard_of[statement] = loads[0]
            heapreplace(loads, (load + len(statement.picked), shard_of[statement]))
        return [statement for statement in self.statements if shard_of.get(statement, 1) == index]

    def spares(self, statement: Statement) -> Iterator[Mutant]:
        """Others' mutants from beyond the cap, for a statement that has run out of valid ones.

        The order depends on no verdict, so any shard can tell it. Each statement begins with a
        different part of them, so that two seldom want the same.
        """
        stride, own = len(self._starters), self._starters.index(statement)
        for shift in range(1, stride + 1):
            for place in count((own + shift) % stride, stride):
                # hollow: ignore[off-by-one, arithmetic-swap] reading further ahead only costs time
                self._rest += islice(self._unread, max(0, place + 1 - len(self._rest)))
                if place >= len(self._rest):
                    break
                if self.statement_of(self._rest[place]) is not statement:
                    yield self._rest[place]


def _take_turns(waiting: Iterable[Statement]) -> Iterator[Mutant]:
    """No statement gets a second mutant before every statement has had one."""
    while waiting:
        remaining = []
        for statement in waiting:
            if mutant := statement.pick():
                remaining.append(statement)
                yield mutant
        waiting = remaining

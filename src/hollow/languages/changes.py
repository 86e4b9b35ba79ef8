"""Which statements a change really changed, as opposed to reformatted or commented."""

from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher

from hollow.languages.dialect import AnyStatement, Meaning


def really_changed[S: AnyStatement](
    old: list[S], new: list[S], touched: set[S], meaning: Meaning[S]
) -> set[S]:
    """Untouched statements are the fixed points: one that moves past them has changed."""
    twins: dict[S, S] = {}
    changed = set(touched)
    keys: list[Hashable] = [s if s in touched else (s.scope, s.code) for s in new]
    matcher = SequenceMatcher(None, [(s.scope, s.code) for s in old], keys)
    for tag, i, j, k, m in matcher.get_opcodes():
        if tag == "equal":
            twins.update(zip(new[k:m], old[i:j], strict=True))
        elif tag == "replace":
            twins.update(_twins(old[i:j], new[k:m], meaning))
            changed.update(s for s in new[k:m] if s not in touched and _lost_lines(s, old[i:j]))
    kept = set(twins.values())

    def stayed(now: S | None, then: S | None) -> bool:
        """Whether both stand in the same block, even if its header was edited."""
        if now is None or then is None:
            return now is then
        if now in twins:
            return twins[now] is then and stayed(now.parent, then.parent)
        edited = then not in kept and (now.keyword, now.name) == (then.keyword, then.name)
        return edited and stayed(now.parent, then.parent)

    return {s for s in changed if s not in twins or not stayed(s, twins[s])}


def _twins[S: AnyStatement](
    old: list[S], new: list[S], meaning: Meaning[S]
) -> Iterator[tuple[S, S]]:
    matcher = SequenceMatcher(None, [*map(meaning, old)], [*map(meaning, new)])
    for i, k, size in matcher.get_matching_blocks():
        yield from zip(new[k : k + size], old[i : i + size], strict=True)


def _lost_lines[S: AnyStatement](statement: S, old: list[S]) -> bool:
    lines = statement.code.split("\n")

    def shortens(other: S) -> bool:
        longer = other.code.split("\n")
        remaining = iter(longer)
        return len(longer) > len(lines) and all(line in remaining for line in lines)

    return any(shortens(other) for other in old if other.code.startswith(lines[0]))

"""From a file's changed statements to its mutants, the same way in every language."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from hollow.languages.dialect import AnyStatement, Dialect, Draft
from hollow.languages.ids import Ids
from hollow.languages.operators import Rank
from hollow.languages.protocol import Survey
from hollow.languages.suppression import Suppression, added_comments
from hollow.model import Mutant, SourceFile, Unjudged


class Offer[N](NamedTuple):
    mutant: Mutant
    draft: Draft[N]


def survey_statements[S: AnyStatement, N](
    dialect: Dialect[S, N],
    statements: Iterable[S],
    changed: Collection[S],
    source: SourceFile,
    rules_off: frozenset[str],
) -> Survey:
    found, ids = Survey([], [], []), Ids(source.path)
    for statement in statements:
        if statement not in changed:
            if not source.lines.isdisjoint((statement.lines[0] - 1, *statement.lines)):
                found.suppressed += added_comments(dialect, statement, source, rules_off)
            continue
        suppression = Suppression(dialect, statement, source, rules_off)
        offered = offers(dialect, statement, source, ids)
        kept = [m for m, draft in offered if not suppression.drops(draft.site, m.operator, m.line)]
        if kept:
            found.statements.append(kept)
        elif not offered and not dialect.is_inert(statement):
            line = _changed_line(statement.lines, statement.lines, source)
            if not suppression.drops(dialect.root(statement), "", line):
                reason = "No operator can break this statement."
                found.unjudged.append(
                    Unjudged(file=source.path, kind="no-operator", reason=reason, line=line)
                )
        found.suppressed += suppression.records.values()
    return found


def offers[S: AnyStatement, N](
    dialect: Dialect[S, N], statement: S, source: SourceFile, ids: Ids
) -> list[Offer[N]]:
    """The edits within the changed lines, subtlest first, then those that reach beyond them."""
    every = sorted(_numbered(dialect, statement, source, ids), key=lambda offer: offer.draft.rank)
    own = source.lines.intersection(statement.lines)
    within = [offer for offer in every if source.lines.issuperset(offer.draft.lines)]
    beyond = [
        offer
        for offer in every
        if not (source.lines.issuperset(offer.draft.lines) or own.isdisjoint(offer.draft.lines))
    ]
    chosen = (_regular(within) or within) + _regular(beyond)
    # The change may be a lost line or a bracket, on which no node lies.
    return chosen or beyond or _regular(every) or every


def _numbered[S: AnyStatement, N](
    dialect: Dialect[S, N], statement: S, source: SourceFile, ids: Ids
) -> Iterator[Offer[N]]:
    """Every mutant of the statement, so that ids do not depend on which lines changed."""
    made = set()
    for draft in dialect.drafts(statement):
        if draft.edit in made or draft.original == draft.code:
            continue
        made.add(draft.edit)
        label = dialect.label(statement, draft.lines[0])
        mutant = Mutant(
            id=ids.next(statement.scope, label, draft.operator, draft.original, draft.code),
            operator=draft.operator,
            edit=draft.edit,
            line=_changed_line(draft.lines, statement.lines, source),
            scope=statement.scope,
            statement=dialect.offset(statement),
        )
        yield Offer(mutant, draft)


def _regular[N](offered: list[Offer[N]]) -> list[Offer[N]]:
    return [offer for offer in offered if offer.draft.rank != Rank.SPARE]


def _changed_line(lines: Sequence[int], own: Sequence[int], source: SourceFile) -> int:
    """The first changed line of the edit, or else of its statement's own code."""
    edited = own[bisect_left(own, lines[0]) : bisect_right(own, lines[-1])]
    candidates = (line for span in (edited, own) for line in span)
    return next((line for line in candidates if line in source.lines), lines[0])

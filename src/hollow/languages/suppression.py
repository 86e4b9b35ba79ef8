"""Decide which of a statement's edits are left out, and record why."""

from collections.abc import Iterator

from hollow.errors import HollowError
from hollow.languages import ignores
from hollow.languages.dialect import AnyStatement, Dialect
from hollow.model import SourceFile, Suppressed

NO_COVER = "no-cover"
DELETION = "file-deletion"
_DELETION_REASON = "Decides which files are deleted, so a mutant could delete the wrong ones."


class Suppression[S: AnyStatement, N]:
    """One statement's filter. `records` holds one entry for each rule that dropped something."""

    def __init__(
        self, dialect: Dialect[S, N], statement: S, source: SourceFile, rules_off: frozenset[str]
    ) -> None:
        self._dialect = dialect
        self._statement = statement
        self._source = source
        self._rules = [rule for rule in dialect.rules if rule.name not in rules_off]
        self._whole = next((r for r in self._rules if r.covers_statement(statement)), None)
        self._ignores = list(_ignores(dialect, statement, source))
        self.records: dict[tuple[str, str | None], Suppressed] = {}
        # An ignore comment is listed even when it has nothing to drop: it will, one day.
        for ignore in self._ignores:
            self.records.update({(r.rule, r.operator): r for r in _records(ignore, source)})

    def drops(self, site: N, operator: str, line: int) -> bool:
        if any(ignore.covers(operator) for ignore in self._ignores):
            return True
        covering = (r for r in self._rules if r.covers_edit(site, operator, self._statement))
        if rule := self._whole or next(covering, None):
            pragma = self._dialect.no_cover_line(self._statement) if rule.name == NO_COVER else None
            self._record(rule.name, rule.summary, line, added=pragma in self._source.lines)
        elif self._dialect.is_unsafe(self._statement, operator):
            self._record(DELETION, _DELETION_REASON, line, added=False)
        else:
            return False
        return True

    def _record(self, rule: str, reason: str, line: int, added: bool) -> None:
        record = Suppressed(
            file=self._source.path, line=line, rule=rule, reason=reason, added=added
        )
        self.records.setdefault((rule, None), record)


def added_comments[S: AnyStatement, N](
    dialect: Dialect[S, N], statement: S, source: SourceFile, rules_off: frozenset[str]
) -> Iterator[Suppressed]:
    """The ignore comments and pragmas that a change puts on a statement it leaves as it was."""
    try:
        for ignore in _ignores(dialect, statement, source):
            yield from (record for record in _records(ignore, source) if record.added)
    except HollowError:
        pass  # it hides nothing, and is refused once its statement changes
    rule = next(rule for rule in dialect.rules if rule.name == NO_COVER)
    for line in dialect.pragmas(statement):
        if line in source.lines and rule.name not in rules_off:
            yield Suppressed(
                file=source.path, line=line, rule=rule.name, reason=rule.summary, added=True
            )


def _ignores[S: AnyStatement, N](
    dialect: Dialect[S, N], statement: S, source: SourceFile
) -> Iterator[ignores.Ignore]:
    for line, comment in dialect.comments(statement):
        if ignore := ignores.read_ignore(comment, source.path, line, dialect.operators):
            yield ignore


def _records(ignore: ignores.Ignore, source: SourceFile) -> Iterator[Suppressed]:
    for operator in ignore.operators or (None,):
        yield Suppressed(
            file=source.path,
            line=ignore.line,
            rule=ignores.RULE,
            reason=ignore.reason,
            operator=operator,
            added=ignore.line in source.lines,
        )

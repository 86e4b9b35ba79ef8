"""JavaScript's and TypeScript's side of the `Language` protocol."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import lru_cache

from hollow.errors import HollowError
from hollow.languages import limits
from hollow.languages.changes import really_changed
from hollow.languages.dialect import Dialect, Draft
from hollow.languages.ids import Ids
from hollow.languages.javascript import deletion, noise, operators
from hollow.languages.javascript.names import is_definition
from hollow.languages.javascript.operators.flow import is_inert, is_wiring
from hollow.languages.javascript.outline import Outline, Statement, outline_of
from hollow.languages.javascript.syntax import Node, Tree, parse
from hollow.languages.javascript.watch import watch as watch
from hollow.languages.protocol import Fork, Survey
from hollow.languages.surveying import survey_statements
from hollow.model import Edit, Mutant, SourceFile, Unjudged, bytes_of, text_of

OPERATORS = {operator.name: operator.summary for operator in operators.TABLE}
NOISE_RULES = {rule.name: rule.summary for rule in noise.RULES}


def survey(source: SourceFile, rules_off: frozenset[str]) -> Survey:
    outline = outline_of(parse(source.path, source.content))
    unread = list(_unread_types(outline.tree, source))
    changed = changed_statements(source)
    found = survey_statements(DIALECT, outline.statements, changed, source, rules_off)
    found.unjudged += unread
    return found


def fingerprint(source: SourceFile, mutant: Mutant) -> Hashable | None:
    edit = mutant.edit
    if not parse(source.path, source.content).parses_with(edit):
        return None
    return edit.start, edit.end, edit.replacement


def forks_above(source: SourceFile, line: int) -> list[Fork]:
    """Only changed statements have counters, so nothing is known of the way to them."""
    return []


def changed_statements(source: SourceFile) -> set[Statement]:
    """One that only lost lines is among them, though it has no changed line."""
    statements = outline_of(parse(source.path, source.content)).statements
    touched = {s for s in statements if not source.lines.isdisjoint(s.lines)}
    if source.before is not None:
        # If the old file cannot be read, nothing can be shown to be the same.
        with suppress(HollowError, RecursionError):
            earlier = outline_of(parse(source.path, source.before)).statements
            touched = really_changed(earlier, statements, touched, lambda s: s.meaning)
    return {statement for statement in touched if not _only_wires(statement)}


def _only_wires(statement: Statement) -> bool:
    """A function that is exported where it is written may have defaults to break."""
    return is_wiring(statement.node) and not any(map(is_definition, statement.walk()))


def _unread_types(tree: Tree, source: SourceFile) -> Iterator[Unjudged]:
    """Refuses a changed line that does not parse, unless it lies within a type."""
    for error in tree.errors:
        line = next((line for line in error.lines if line in source.lines), None)
        if line is None:
            continue
        if not error.is_in_type:
            raise tree.refusal(error, line)
        reason = "hollow's parser cannot read this type."
        yield Unjudged(file=source.path, kind="syntax", reason=reason, line=line)


def _drafts(statement: Statement) -> Iterator[Draft[Node]]:
    tree = statement.node.tree
    for operator, (site, start, end, code, rank) in operators.rewrites(statement):
        edit, original = Edit(tree.path, start, end, bytes_of(code)), tree.content[start:end]
        yield Draft(operator, site, rank, edit, tree.lines(start, end), text_of(original), code)


@lru_cache(maxsize=8)
def _by_scope(outline: Outline) -> dict[str, list[Statement]]:
    scopes: dict[str, list[Statement]] = {}
    for statement in outline.statements:
        scopes.setdefault(statement.scope, []).append(statement)
    return scopes


@lru_cache(maxsize=2 * limits.NESTING.most)
def _labels(outline: Outline, scope: str) -> dict[tuple[Statement, int], str]:
    """An id for each line of a scope, so that a repeat on another line shifts no mutant's id."""
    ids = Ids(outline.tree.path)
    return {
        (statement, line): ids.next(scope, code)
        for statement in _by_scope(outline)[scope]
        for line, code in statement.code_by_line().items()
    }


def _label(statement: Statement, line: int) -> str:
    return _labels(outline_of(statement.node.tree), statement.scope).get((statement, line), "")


DIALECT: Dialect[Statement, Node] = Dialect(
    operators=OPERATORS,
    rules=noise.RULES,
    drafts=_drafts,
    root=lambda statement: statement.node,
    offset=lambda statement: statement.offset,
    label=_label,
    is_inert=is_inert,
    comments=lambda statement: outline_of(statement.node.tree).comments_on(statement),
    pragmas=noise.pragmas,
    no_cover_line=noise.no_cover_line,
    is_unsafe=deletion.is_unsafe,
)

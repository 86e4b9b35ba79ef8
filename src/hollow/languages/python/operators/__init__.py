"""The table of operators. Each is a pure function from a node in its statement to rewrites."""

from collections.abc import Iterator

from hollow.languages.operators import Rank, by_node, defined_in
from hollow.languages.python.operators import calls, conditions, flow, loops, texts, values
from hollow.languages.python.operators.rewrite import Rewrite
from hollow.languages.python.outline import Statement

TABLE = defined_in(conditions, values, texts, calls, flow)
_BY_NODE = by_node(TABLE)


def rewrites(statement: Statement) -> Iterator[tuple[str, Rewrite]]:
    """Every operator's rewrites of a statement, in the order of the text."""
    for site in statement.root.walk():
        for operator in _BY_NODE.get(type(site.node), ()):
            for rewrite in operator.apply(site.node, site, statement):
                hangs = loops.may_hang(operator.name, rewrite, statement)
                rank = max(rewrite.rank, Rank.ENDLESS) if hangs else rewrite.rank
                yield operator.name, rewrite._replace(rank=rank)

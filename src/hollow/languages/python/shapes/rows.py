"""A test's marks, and the parameter rows that they give it."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from hollow.languages import terms
from hollow.languages.python.shapes.scopes import Scope
from hollow.languages.terms import Term


class Mark(NamedTuple):
    term: Term
    node: ast.stmt | ast.expr
    scope: Scope


class Row(NamedTuple):
    label: str
    values: dict[str, Term]
    marks: Sequence[Mark]
    limits: tuple[Term, ...]


def rows_of(columns: list[str], table: Term, mark: Mark, *, single: bool) -> list[Row]:
    rows = []
    generic, limits = terms.any_row(table)
    for row in [generic] if table.rows is None else table.rows:
        marks = []
        if row.kind == "call" and row.name == "param":
            if given := row.keywords.get("marks"):
                marks = [mark._replace(term=each) for each in given.rows or [given]]
            row = row.parts[0] if single and row.parts else terms.collection("tuple", row.parts)
        cells = [
            row if single else terms.element(row, terms.literal(index))
            for index in range(len(columns))
        ]
        label = f"{columns[0].removesuffix('.param')}={row.text}" if single else row.text
        rows.append(Row(label, dict(zip(columns, cells, strict=True)), marks, limits))
    return rows

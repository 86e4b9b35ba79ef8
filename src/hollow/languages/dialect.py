"""What the shared survey needs to know about one language's statements."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

from hollow.languages.operators import Rank
from hollow.model import Edit


class AnyStatement(Protocol):
    def __hash__(self) -> int: ...
    @property
    def code(self) -> str: ...
    @property
    def keyword(self) -> str: ...
    @property
    def lines(self) -> Sequence[int]: ...
    @property
    def name(self) -> str: ...
    @property
    def parent(self) -> Self | None: ...
    @property
    def scope(self) -> str: ...


class Draft[N](NamedTuple):
    """An operator's edit, before it has an id."""

    operator: str
    site: N  # what is broken, for the noise rules
    rank: Rank
    edit: Edit
    lines: range
    original: str
    code: str


class Rule[S: AnyStatement, N](NamedTuple):
    """A noise rule covers whole statements, or one operator's edit of one node, or both."""

    name: str
    summary: str
    covers_statement: Callable[[S], bool] = lambda _: False
    covers_edit: Callable[[N, str, S], bool] = lambda *_: False


@dataclass(frozen=True, kw_only=True)
class Dialect[S: AnyStatement, N]:
    operators: Collection[str]
    rules: Sequence[Rule[S, N]]
    drafts: Callable[[S], Iterable[Draft[N]]]
    root: Callable[[S], N]
    offset: Callable[[S], int]  # in bytes
    label: Callable[[S, int], str]  # an id for one of its lines
    is_inert: Callable[[S], bool]  # without a mutant, it has no behaviour of its own
    comments: Callable[[S], Iterable[tuple[int, str]]]  # those that may speak of it, by line
    pragmas: Callable[[S], Iterable[int]]  # the lines of its own no-cover comments
    no_cover_line: Callable[[S], int | None]  # the line of the one that covers it
    is_unsafe: Callable[[S, str], bool]  # this operator could change which files get deleted


type Meaning[S] = Callable[[S], Hashable]

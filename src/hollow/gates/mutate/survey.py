"""Ask each file's language what can be broken in it."""

from collections.abc import Collection
from functools import partial

from msgspec import Struct

from hollow import languages
from hollow.change.roles import language_of
from hollow.config import Settings
from hollow.errors import HollowError, suggestion
from hollow.gates.mutate.selection import Statement
from hollow.languages.protocol import Language
from hollow.model import SourceFile, Suppressed, Unjudged

MAX_CANDIDATES = 500_000
MAX_LINES = 100_000


class Candidates(Struct):
    files: list[list[Statement]] = []
    suppressed: list[Suppressed] = []
    unjudged: list[Unjudged] = []


def survey(sources: list[SourceFile], settings: Settings, only: Collection[str] = ()) -> Candidates:
    if sum(len(source.lines) for source in sources) > MAX_LINES:
        raise _too_many(f"{MAX_LINES:,} changed lines of source")
    in_use = {name: languages.load(name) for name in {language_of(s.path) for s in sources}}
    _check_names(settings, list(in_use.values()))
    found, count = Candidates(), 0
    for source in sources:
        language = in_use[language_of(source.path)]
        surveyed = language.survey(source, frozenset(settings.no_suppress))
        found.suppressed += surveyed.suppressed
        found.unjudged += surveyed.unjudged
        found.files.append([])
        for mutants in surveyed.statements:
            count += len(mutants)
            wanted = [m for m in mutants if m.operator in (settings.operators or [m.operator])]
            if not wanted:
                reason = "none of the chosen operators applies"
                found.unjudged.append(
                    Unjudged(
                        file=source.path, line=mutants[0].line, kind="operators", reason=reason
                    )
                )
            if wanted := [mutant for mutant in wanted if not only or mutant.id in only]:
                found.files[-1].append(Statement(wanted, partial(language.fingerprint, source)))
        if count > MAX_CANDIDATES:
            raise _too_many(f"{MAX_CANDIDATES:,} possible mutants")
    return found


def _too_many(what: str) -> HollowError:
    hint = "Check --base, or leave generated code out with --exclude."
    return HollowError("too-many-mutants", f"This change has over {what}.", hint)


def _check_names(settings: Settings, in_use: list[Language]) -> None:
    for what, names, known in (
        ("operator", settings.operators, [name for lang in in_use for name in lang.OPERATORS]),
        (
            "noise rule",
            settings.no_suppress,
            [name for lang in in_use for name in lang.NOISE_RULES],
        ),
    ):
        for name in names if known else ():
            if name not in known:
                raise HollowError("usage", f"Unknown {what} {name!r}.", suggestion(name, known))

"""The one exception that means "hollow cannot judge": exit 1."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


class HollowError(Exception):
    """A stable slug for programs, then the cause and the fix for people."""

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint


def some_of(names: list[str], limit: int = 10) -> str:
    """An indented list for a message, cut short when it is long."""
    more = [f"and {len(names) - limit} more"] if len(names) > limit else []
    return "".join(f"\n  {name}" for name in names[:limit] + more)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint for a name that is not one of `known`."""
    names = sorted(set(known))
    close = get_close_matches(word, names, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(names)}."


def missing_extra(user: str, extra: str) -> HollowError:
    return HollowError(
        "missing-extra",
        f"{user} needs the {extra} extra.",
        f"In hollow's checkout, run `pipx install --force '.[{extra}]'`; or use "
        "`uv tool install` or `pip install`, if that is how you installed hollow.",
    )

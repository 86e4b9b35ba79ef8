"""An edit to one of the user's files, planned first so that a refusal leaves all as they were."""

import re
from collections.abc import Callable
from difflib import unified_diff
from pathlib import Path

from msgspec import Struct

from hollow.disk import write_whole
from hollow.errors import HollowError
from hollow.model import bytes_of, text_of

BYTE_ORDER_MARK = "\ufeff"


class FileEdit(Struct, frozen=True):
    """Its texts have no byte-order mark and plain line ends, whatever the file has."""

    path: Path
    before: str
    after: str
    content: bytes
    executable: bool

    @property
    def changes(self) -> bool:
        return self.after != self.before

    def diff(self) -> list[str]:
        old, new = (text.splitlines() for text in (self.before, self.after))
        return list(unified_diff(old, new, n=2, lineterm=""))[2:]

    def apply(self) -> None:
        write_whole(self.path, self.content, 0o777 if self.executable else 0o666)


def planned(path: Path, merge: Callable[[str], str], *, executable: bool = False) -> FileEdit:
    """`merge` gets the file's text, empty if there is none, and raises ValueError to refuse it."""
    saved = text_of(path.read_bytes()) if path.exists() else ""
    mark = BYTE_ORDER_MARK * saved.startswith(BYTE_ORDER_MARK)
    endings = set(re.findall(r"\r\n?|\n", saved))
    ending = endings.pop() if len(endings) == 1 else "\n"
    before = saved.removeprefix(mark).replace(ending, "\n")
    try:
        after = merge(before)
    except (ValueError, RecursionError) as error:
        raise HollowError(
            "cannot-merge",
            f"Cannot add hollow to {path}: {error}",
            "Nothing was changed. Correct the file, or add hollow by hand as in docs/ci.md "
            "and docs/agents.md.",
        ) from None
    return FileEdit(path, before, after, bytes_of(mark + after.replace("\n", ending)), executable)


def followed_by(text: str, addition: str) -> str:
    """With a blank line between them."""
    if not text.strip():
        return addition
    return text + "\n" * (2 - len(text[-2:]) + len(text[-2:].rstrip("\n"))) + addition

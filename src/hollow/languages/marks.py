"""Text that the lab appends to a file to learn how a command treats it. Needs no parser."""

from typing import NamedTuple

from hollow.change.roles import language_of
from hollow.model import Edit, SourceFile
from hollow.probe.wire import NEUTRAL_COMMENT

NEUTRAL_TEXT = NEUTRAL_COMMENT.removeprefix(b"# ")


class Marks(NamedTuple):
    neutral: bytes
    tripwire: bytes  # fails when the file is run, yet passes linters and type checkers


MARKS = {
    "python": Marks(
        neutral=b"\n\n# " + NEUTRAL_TEXT + b"\n",
        tripwire=b"\n\nif __name__:\n    raise SystemError\n",
    ),
    "javascript": Marks(
        neutral=b"\n// " + NEUTRAL_TEXT + b"\n",
        tripwire=b"\nif (Date.now()) throw new Error();\n",
    ),
}


def neutral_edit(source: SourceFile) -> Edit:
    return _appending(source, _marks(source).neutral)


def tripwire_edit(source: SourceFile) -> Edit:
    return _appending(source, _marks(source).tripwire)


def wrecking_edit(source: SourceFile) -> Edit:
    """Makes the file a syntax error in any language."""
    return _appending(source, b")(\n")


def _marks(source: SourceFile) -> Marks:
    return MARKS[language_of(source.path)]


def _appending(source: SourceFile, text: bytes) -> Edit:
    content = source.content
    if content and not content.endswith(b"\n"):
        text = b"\n" + text
    if b"\r\n" in content:
        text = text.replace(b"\n", b"\r\n")
    return Edit(source.path, len(content), len(content), text)

"""Lines of styled text, and how they reach a stream. Only a terminal costs the import of rich."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TextIO

lazy from rich.console import Console
lazy from rich.text import Text

from hollow.errors import HollowError
from hollow.report.inert import defused, one_line, uncoloured

Span = tuple[str, str]  # text and a rich style


class Line(NamedTuple):
    spans: tuple[Span, ...] = ()
    indent: int = 0
    hang: int | None = None  # the further indent of wrapped lines; None is never wrapped

    @property
    def plain(self) -> str:
        return "".join(text for text, _ in self.spans)


def line(*parts: str | Span, indent: int = 0, hang: int | None = None) -> Line:
    """One line, whatever its parts hold. Unless it has a `hang`, it can be copied whole."""
    spans = ((part, "") if isinstance(part, str) else part for part in parts)
    return Line(tuple((one_line(text), style) for text, style in spans), indent, hang)


def block(text: str, style: str = "", indent: int = 0, hang: int | None = 0) -> list[Line]:
    """Text that may have several lines, such as a message that quotes a test's output."""
    rows = uncoloured(text).expandtabs(4).split("\n")
    return [line((row, style), indent=indent, hang=hang) for row in rows]


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def width(stream: TextIO | None) -> int | None:
    """Where to wrap. A pipe gets whole sentences, to be searched, unless COLUMNS says otherwise."""
    if is_terminal(stream) or os.environ.get("COLUMNS"):
        return max(40, shutil.get_terminal_size().columns)
    return None


def show(stream: TextIO | None, lines: Iterable[Line]) -> None:
    if columns := width(stream):
        lines = [row for each in lines for row in _wrapped(each, columns)]
    if is_terminal(stream) or os.environ.get("FORCE_COLOR"):
        text = _styled(stream, lines)
    else:
        text = "".join((" " * each.indent + each.plain).rstrip() + "\n" for each in lines)
    write(stream, defused(text))


def _wrapped(whole: Line, columns: int) -> Iterator[Line]:
    plain = whole.plain
    if whole.hang is None or whole.indent + len(plain) <= columns:
        yield whole
        return
    # A word that is too long stays whole, so that a path can still be clicked.
    rows = textwrap.wrap(
        plain,
        columns - whole.indent,
        subsequent_indent=" " * whole.hang,
        break_long_words=False,
        break_on_hyphens=False,
    )
    end = 0
    for number, row in enumerate(rows):
        hang = whole.hang if number else 0
        start = plain.index(row[hang:], end)
        end = start + len(row) - hang
        yield Line(tuple(_between(whole.spans, start, end)), whole.indent + hang)


def _between(spans: Iterable[Span], start: int, end: int) -> Iterator[Span]:
    for text, style in spans:
        yield text[max(start, 0) : max(end, 0)], style
        start, end = start - len(text), end - len(text)


def _styled(stream: TextIO | None, lines: Iterable[Line]) -> str:
    console = Console(file=stream, soft_wrap=True)
    with console.capture() as captured:
        for each in lines:
            console.print(Text.assemble(" " * each.indent, *each.spans))
    return captured.get()


def write(stream: TextIO | None, text: str, encoding: str | None = None) -> None:
    """Write now. What the stream cannot encode is spelled out, and a reader may have left."""
    if stream is None:
        return
    try:
        if encoding and hasattr(stream, "buffer"):
            stream.flush()
            stream.buffer.write(text.encode(encoding))
        else:
            encoding = stream.encoding or "utf-8"
            stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as error:
        # Python flushes once more as it exits, which would print an error and change the exit code.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise HollowError(
                "report-unwritable",
                f"Cannot write the report to stdout: {error.strerror}.",
                "Send it to a file that you can write to.",
            ) from error

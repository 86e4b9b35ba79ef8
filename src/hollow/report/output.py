"""Where a report goes: stdout, stderr, the files that were asked for, and the CI service."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
lazy from difflib import get_close_matches

from hollow.disk import write_whole
from hollow.errors import HollowError
from hollow.model import Problem, Report
from hollow.report import console
from hollow.report.inert import defused
lazy from hollow.report import document, github, terminal


class _Format(NamedTuple):
    module: str  # has `render(report) -> str`; imported only when asked for
    example: str


FORMATS = {
    "html": _Format("html", "hollow.html"),
    "markdown": _Format("markdown", "hollow.md"),
    "sarif": _Format("sarif", "hollow.sarif"),
    "gitlab": _Format("gitlab", "gl-code-quality-report.json"),
    "stryker": _Format("stryker", "mutation.json"),
    "junit": _Format("junit", "hollow.xml"),
    "json": _Format("document", "hollow.json"),
}
_OTHER_NAMES = {"md": "markdown", "xml": "junit", "codeclimate": "gitlab", "codequality": "gitlab"}


class Destination(NamedTuple):
    format: str
    path: Path | None  # None is stdout


def destination(spec: str) -> Destination:
    """Parse `FORMAT:PATH`, and refuse now what could not be written later."""
    name, _, target = spec.partition(":")
    if name not in FORMATS:
        raise HollowError(
            "bad-report", f"--report {spec}: unknown format {name!r}.", _suggest(name)
        )
    if not target:
        raise HollowError(
            "bad-report",
            f"--report {spec} has no path.",
            f"Write --report {name}:{FORMATS[name].example}, or {name}:- for stdout.",
        )
    if target in ("-", "/dev/stdout"):
        return Destination(name, None)
    path = Path(os.path.expanduser(target)).absolute()
    try:
        obstacle = "it names a folder" if target.endswith(("/", os.sep)) else _obstacle(path)
    except OSError as error:
        obstacle = error.strerror
    if obstacle:
        raise _unwritable(name, path, obstacle)
    return Destination(name, path)


def check_together(destinations: Sequence[Destination], *, as_json: bool) -> None:
    """Refuse two reports for one place."""
    taken: dict[str | None, str] = {None: "--json"} if as_json else {}
    for name, path in destinations:
        place = os.path.realpath(path) if path else None
        if place in taken:
            raise HollowError(
                "bad-report",
                f"{taken[place]} and --report {name} would both write to {path or 'stdout'}.",
                "Give each report a file of its own.",
            )
        taken[place] = f"--report {name}"


def deliver(
    report: Report, *, as_json: bool, destinations: Sequence[Destination], verbose: bool
) -> None:
    """Show the report everywhere. If this raises, nothing has gone to stdout."""
    check_together(destinations, as_json=as_json)
    _save_all(report, destinations)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        github.publish(report)
    if verbose and report.timings:
        spent = ", ".join(f"{stage} {seconds:.2f} s" for stage, seconds in report.timings.items())
        console.show(sys.stderr, [console.line(("Timings: ", "dim"), spent, hang=2)])
    piped = next((name for name, path in destinations if path is None), None)
    _print(report, as_json=as_json, piped=piped, verbose=verbose)
    if report.error:
        _complain(report.error)


def _print(report: Report, *, as_json: bool, piped: str | None, verbose: bool) -> None:
    if as_json:
        render = document.render if report.shard else document.without_listings
        console.write(sys.stdout, render(report))
    elif piped:
        console.write(sys.stdout, defused(_rendered(piped, report)), encoding="utf-8")
    else:
        lines = terminal.render(report, verbose=verbose, width=console.width(sys.stdout))
        console.show(sys.stdout, lines)


def _complain(problem: Problem) -> None:
    lines = []
    for label, style, text in (("error", "red", problem.message), ("fix", "cyan", problem.hint)):
        if text:
            # Left unwrapped: the text holds commands to copy and the tests' own output.
            first, *rest = console.block(text, hang=None)
            lines += [console.line((f"{label}: ", f"bold {style}"), *first.spans), *rest]
    console.show(sys.stderr, lines)


def _rendered(name: str, report: Report) -> str:
    text: str = import_module(f"hollow.report.{FORMATS[name].module}").render(report)
    return text


def _suggest(name: str) -> str:
    word = name.lower().rpartition(".")[2]  # a bare path is known by its suffix
    close = get_close_matches(_OTHER_NAMES.get(word, word), FORMATS, n=1)
    usage = f"Write --report FORMAT:PATH, with one of {', '.join(FORMATS)}."
    return f"Did you mean {close[0]}? {usage}" if close else usage


def _obstacle(path: Path) -> str | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        path.stat()  # `exists` hides every error, such as a name that is too long
    if path.is_dir():
        return "it is a folder"
    if path.exists() and not os.access(path, os.W_OK):
        return "it is read-only"
    if _is_device(path):
        return None
    folder = next(each for each in Path(os.path.realpath(path)).parents if each.exists())
    if not folder.is_dir():
        return f"{folder} is not a folder"
    return None if os.access(folder, os.W_OK | os.X_OK) else f"{folder} is read-only"


def _is_device(path: Path) -> bool:
    """Such as /dev/null or a named pipe, which must be written to and never replaced."""
    return path.exists() and not path.is_file()


def _save_all(report: Report, destinations: Sequence[Destination]) -> None:
    """One that fails keeps no other from being written, and leaves no older report standing."""
    refusals = []
    for name, path in destinations:
        if path is None:
            continue
        try:
            write = Path.write_bytes if _is_device(path) else write_whole
            write(path, _rendered(name, report).encode())
        except OSError as error:
            refusals.append(_unwritable(name, path, error.strerror))
            if path.is_file():
                with suppress(OSError):
                    path.resolve().unlink()
    if refusals:
        raise refusals[0]


def _unwritable(name: str, path: Path, cause: str | None) -> HollowError:
    return HollowError(
        "report-unwritable",
        f"Cannot write the {name} report to {path}: {cause}.",
        f"Name a file that you can write to, as in --report {name}:{FORMATS[name].example}.",
    )

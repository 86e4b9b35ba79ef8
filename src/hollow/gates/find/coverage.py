"""Read a coverage file: lcov, Cobertura, coverage.py's data file or JSON, or Istanbul's JSON."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from msgspec import Struct

from hollow.errors import HollowError

FORMATS = "Give lcov, Cobertura XML, coverage.py's .coverage or JSON, or Istanbul's JSON."
DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError),
    *(SyntaxError, sqlite3.Error),
)


class Measured(Struct):
    """One file's lines, under the name that the coverage tool knew it by."""

    names: list[str]  # the spellings to try, the fullest first
    ran: set[int]
    missed: set[int] | None  # None where the format records only what ran


def read_coverage(file: Path) -> list[Measured]:
    try:
        content = file.read_bytes()
        if content.startswith(b"SQLite format 3\0"):
            return list(_coverage_data(file))
        text = content.decode("utf-8-sig", "surrogateescape").lstrip()
        reader = {"<": _cobertura, "{": _json}.get(text[:1], _lcov)
        if measured := list(reader(text)):
            return measured
        cause = "it names no source file"
    except OSError as error:
        cause = str(error.strerror)
    except DAMAGE:
        cause = "it is damaged, or in another format"
    raise HollowError("coverage", f"Cannot read coverage from {file}: {cause}.", FORMATS)


def _measured(names: list[str], counts: list[tuple[int, float]]) -> Measured:
    ran = {line for line, count in counts if count > 0}
    return Measured(names, ran, {line for line, _ in counts} - ran)


def _lcov(text: str) -> Iterator[Measured]:
    name = ""
    counts: list[tuple[int, float]] = []
    for row in text.splitlines():
        key, _, value = row.strip().partition(":")
        if key in ("SF", "end_of_record"):
            if name:
                yield _measured([name], counts)
            name, counts = value.strip(), []
        elif key == "DA":
            line, count, *_checksum = value.split(",")
            counts.append((int(line), float(count)))
    if name:
        yield _measured([name], counts)


def _cobertura(text: str) -> Iterator[Measured]:
    document = ElementTree.fromstring(text)
    folders = [each.text.strip() for each in document.iterfind(".//{*}source") if each.text]
    for each in document.iterfind(".//{*}class"):
        name = each.attrib["filename"]
        rows = (row.attrib for row in each.iterfind(".//{*}line"))
        counts = [(int(row["number"]), float(row["hits"])) for row in rows]
        yield _measured([*(f"{folder}/{name}" for folder in folders if folder), name], counts)


def _json(text: str) -> Iterator[Measured]:
    document = json.loads(text)
    if "files" in document:
        for name, file in document["files"].items():
            ran, missed = (set(map(int, file[key])) for key in ("executed_lines", "missing_lines"))
            yield Measured([name], ran, missed)
    else:
        yield from (_istanbul(name, file.get("data", file)) for name, file in document.items())


def _istanbul(name: str, file: dict[str, Any]) -> Measured:
    starts = ((key, int(at["start"]["line"])) for key, at in file["statementMap"].items())
    counts = [(line, float(file["s"][key])) for key, line in starts]
    # In `if (bad) throw error` on one line, the line ran and the edge did not.
    missed = {line for line, count in counts if not count}
    return Measured([name], {line for line, _ in counts} - missed, missed)


def _coverage_data(file: Path) -> Iterator[Measured]:
    address = f"{file.resolve().as_uri()}?mode=ro&immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        rows = database.execute("select id, path from file")
        files = {key: Measured([name], set(), None) for key, name in rows}
        for key, bits in database.execute("select distinct file_id, numbits from line_bits"):
            files[key].ran.update(n for n in range(len(bits) * 8) if bits[n // 8] >> n % 8 & 1)
        for key, *ends in database.execute("select distinct file_id, fromno, tono from arc"):
            files[key].ran.update(line for line in ends if line > 0)
    yield from files.values()

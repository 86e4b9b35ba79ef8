"""A JavaScript file with counters in it. They go on disk, where every compiler passes them on."""

import json
import zlib
from collections.abc import Iterator, Sequence
from threading import Lock

from hollow.errors import HollowError
from hollow.lab.node.events import LOADED
from hollow.languages.javascript.counters import counter_edits
from hollow.languages.javascript.syntax import LOOPS, parse
from hollow.model import Edit, SourceFile, spliced
from hollow.probe import wire

_parsing = Lock()  # the parsers are shared


def _call(site: str) -> bytes:
    """It type-checks as it stands, and does nothing where the probe is not."""
    return b"(Object(globalThis).__hollow__||String)(%s)" % json.dumps(site).encode()


def version_of(edits: Sequence[Edit]) -> str:
    return f"{zlib.crc32(ascii(edits).encode()):x}"


def _loop_counters(source: SourceFile) -> Iterator[Edit]:
    """An edit can make a loop endless that has no changed statement in it."""
    for node in parse(source.path, source.content).root.walk():
        if node.kind in LOOPS and node["body"].kind == "statement_block":
            first, inside = node.lines[0], node["body"].start + 1
            # Whether a `while` ends is up to its body.
            last = node.lines[-1] if node.kind in ("while_statement", "do_statement") else first
            call = _call(wire.site(wire.LOOP, first, last, source.path))
            yield Edit(source.path, inside, inside, call + b";")


class Counted:
    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self.sites: list[str] = []
        try:
            with _parsing:
                self._counters = [*counter_edits(source, self._count), *_loop_counters(source)]
        except HollowError, RecursionError:
            self._counters, self.sites = [], []  # the survey will refuse this file

    def content(self, edits: Sequence[Edit]) -> bytes:
        """Where an edit cuts through a counter's brackets, the file has no counters."""
        source = self._source
        kept = [c for c in self._counters if not any(e.start < c.start < e.end for e in edits)]
        # Where both start at one offset, the counter comes first.
        ordered = sorted([*edits, *kept], key=lambda edit: edit.end, reverse=True)
        content = spliced(source.content, ordered)
        if len(kept) < len(self._counters):
            with _parsing:
                whole = Edit(source.path, 0, len(source.content), content)
                if not parse(source.path, source.content).parses_with(whole):
                    content = spliced(source.content, edits)
        return self.signed(content, edits)

    def signed(self, content: bytes, edits: Sequence[Edit]) -> bytes:
        """It then tells that it ran to its end, and with which edits."""
        return content + b"\n;" + _call(f"{LOADED}{version_of(edits)}:{self._source.path}") + b";\n"

    def _count(self, first: int, last: int, at_import: bool) -> bytes:
        kind = wire.AT_IMPORT if at_import else wire.IN_FUNCTION
        self.sites.append(wire.site(kind, first, last, self._source.path))
        return _call(self.sites[-1])

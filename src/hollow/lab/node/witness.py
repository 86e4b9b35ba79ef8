"""Have a JavaScript file report the values that a `Watch` names, and keep secrets out of them."""

import json
import re
import zlib
from itertools import accumulate
from typing import Any

from hollow.lab.observation import Shown
from hollow.languages.protocol import Span
from hollow.model import Edit, bytes_of, spliced
from hollow.probe.values import HIDDEN, SECRET_NAME

KEY = re.compile(r"([\w$-]+)'?(?::| =>) ")
# A recorder hides a value's type, and the mutant's types have been checked already.
UNCHECKED = b"// @ts-nocheck\n"
PREAMBLE = re.compile(rb"(\xef\xbb\xbf)?(#!.*\n)?")


def with_recorders(content: bytes, watch: dict[str, Any]) -> bytes:
    """Nothing is evaluated twice: each recorder takes a value and hands it back."""
    starts = [0, *accumulate(len(line) + 1 for line in content.split(b"\n"))]

    def recorder(span: Span, kind: str, name: str, prefix: str = "") -> list[Edit]:
        call = f"(__hollow__.witness({json.dumps(kind)},{json.dumps(name)},{prefix}("
        start, end = starts[span[0] - 1] + span[1], starts[span[2] - 1] + span[3]
        return [Edit("", start, start, call.encode()), Edit("", end, end, b")))")]

    # Of two at one offset, the later comes to stand first.
    edits = [e for span, name in watch["operands"].items() for e in recorder(span, "operand", name)]
    if span := watch["expression"]:
        edits += recorder(span, "value", watch["label"], "!!" * watch["as_condition"])
    return PREAMBLE.sub(lambda found: found[0] + UNCHECKED, spliced(content, edits), count=1)


def shown(name: str, text: str, is_from_environment: bool) -> Shown:
    is_named = text not in ("true", "false", "null", "undefined") and any(
        map(SECRET_NAME.search, [name, *KEY.findall(text)])
    )
    is_secret = is_named or is_from_environment
    return Shown(HIDDEN if is_secret else text, zlib.crc32(bytes_of(text)), literal=False)

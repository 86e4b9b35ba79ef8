"""Show a value briefly, without running the project's code and without showing a secret."""

from __future__ import annotations

import builtins
import enum
import os
import re
import zlib
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

SECRET_NAME = re.compile(
    r"secret|passw|passphrase|pwd|credential|(api|access|private|signing)_?key|bearer|cookie"
    r"|(?<![a-z])(token|auth|authorization|salt|otp|pin|dsn|jwt)(?![a-z])|[a-z]Token(?![a-z])",
    re.IGNORECASE,
)
HIDDEN = "<hidden>"
KEPT_LENGTH = 2000  # the lab shortens it further, around the difference
MAX_PARTS = 120
MAX_DEPTH = 5
MIN_SECRET_LENGTH = 4
ATOMS = (bool, int, float, complex, str, bytes)
LITERALS = frozenset({*ATOMS, list, tuple, set, dict})
BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}
# Their own repr is short, has no side effect and says more than their fields.
PLAIN_MODULES = ("datetime", "decimal", "fractions", "ipaddress", "pathlib", "uuid", "re")
PLAIN_KINDS = (type(None), type(NotImplemented), range, getattr(builtins, "sentinel", range))
MAPPINGS = (dict, getattr(builtins, "frozendict", dict))

_secrets: set[str] = set()
_bases: dict[object, tuple[type, Any]] = {}  # each keeps its class, so no other gets its id


class Shown(NamedTuple):
    text: str
    digest: int  # of much more than the text shows
    literal: bool  # the text is all of it, and evaluates to it


def learn_environment() -> None:
    for value in os.environ.values():
        _learn(repr(value)[1:-1])


def _learn(secret: str) -> None:
    if len(secret) >= MIN_SECRET_LENGTH and secret not in _secrets:
        _secrets.add(secret)
        _holds_secret.cache_clear()


@lru_cache(maxsize=4096)
def _holds_secret(text: str) -> bool:
    return any(secret in text for secret in _secrets)


def _without_folders(text: str) -> str:
    """A path under $HOME or $TMPDIR keeps its end. Any other secret hides the whole text."""
    held = sorted((secret for secret in _secrets if secret in text), key=len, reverse=True)
    folder = held[0]
    before, _, after = text.partition(folder)
    is_path = folder[0] == after[:1] == "/" and re.fullmatch(r"(\w*Path\()?'", before)
    if is_path and all(secret in folder and secret not in after for secret in held):
        return f"{before}{HIDDEN}{after}"[: KEPT_LENGTH + 1]
    return HIDDEN


@lru_cache(maxsize=4096)
def _names_secret(name: str) -> bool:
    return bool(SECRET_NAME.search(name))


def show(value: object, name: str = "", depth: int = MAX_DEPTH) -> Shown:
    writer = _Writer()
    try:
        text = writer.write(value, depth, secret=_names_secret(name))
    except Exception:
        text, writer.literal = f"<{type(value).__name__}>", False
    short = text[:KEPT_LENGTH]
    return Shown(short, writer.digest, writer.literal and short == text)


def fields(value: object) -> dict[str, Any]:
    """An object's own attributes, read without properties or `__getattr__`."""
    found: dict[str, Any] = {}
    slots = (vars(kind).get("__slots__", ()) for kind in type(value).__mro__)
    for name in ("__dict__", *(name for names in slots for name in names)):
        try:
            part = object.__getattribute__(value, name)
        except AttributeError:
            continue
        found.update(part if name == "__dict__" else {name: part})
    return found


def _base_of(kind: type) -> Any:
    """The class that says how to show its values, or `repr` where their own will do."""
    key = kind if type(kind) is type else id(kind)  # a metaclass may refuse to hash it
    if key not in _bases:
        known = (base for base in (enum.Enum, *ATOMS) if issubclass(kind, base))
        containers = (base for base in (*MAPPINGS, *BRACKETS) if issubclass(kind, base))
        is_plain = kind in PLAIN_KINDS or kind.__module__.partition(".")[0] in PLAIN_MODULES
        _bases[key] = kind, next(known, repr if is_plain else next(containers, object))
    return _bases[key][1]


class _Writer:
    def __init__(self) -> None:
        self.digest = 0
        self.literal = True
        self._parts = 0

    def write(self, value: Any, depth: int, *, secret: bool) -> str:
        self._parts += 1
        kind = type(value)
        base = _base_of(kind)
        self._count(kind.__name__)
        self.literal = self.literal and (value is None or (kind is base and kind in LITERALS))
        if base is enum.Enum:
            return self._count(f"{kind.__name__}.{value._name_}")
        if base in ATOMS:
            return self._atom(base.__repr__(value), secret and base is not bool)
        if base is repr:
            return self._atom(repr(value), secret and value is not None)
        if depth == 0 or self._parts > MAX_PARTS:
            self.literal = False
            return "..."
        if base in MAPPINGS:
            pairs = (
                f"{self.write(key, 1, secret=False)}: {self._named(key, item, depth, secret)}"
                for key, item in islice(base.items(value), MAX_PARTS)
            )
            return "{" + ", ".join(pairs) + "}"
        if brackets := BRACKETS.get(base):
            self._count(str(base.__len__(value)))
            items = list(islice(base.__iter__(value), MAX_PARTS))
            if brackets == "{}" and all(type(item) in ATOMS for item in items):
                items.sort(key=repr)  # a set's own order would show as a difference
            parts = [self.write(item, depth - 1, secret=secret) for item in items]
            if not parts and brackets == "{}":
                return "set()"
            comma = "," if base is tuple and len(parts) == 1 else ""
            return brackets[0] + ", ".join(parts) + comma + brackets[1]
        return self._object(value, depth, secret)

    def _object(self, value: Any, depth: int, secret: bool) -> str:
        kind = type(value)
        if issubclass(kind, type) or kind.__name__ in ("function", "module"):
            return self._count(str(value.__name__))
        if kind is object:
            return "object()"
        if issubclass(kind, BaseException):
            parts = [self.write(part, depth - 1, secret=secret) for part in value.args]
        else:
            own = islice(fields(value).items(), MAX_PARTS)
            parts = [f"{name}={self._named(name, part, depth, secret)}" for name, part in own]
        return f"{kind.__name__}({', '.join(parts)})" if parts else f"<{kind.__name__}>"

    def _named(self, name: object, value: object, depth: int, secret: bool) -> str:
        secret = secret or (type(name) is str and _names_secret(name))
        return self.write(value, depth - 1, secret=secret)

    def _atom(self, text: str, secret: bool) -> str:
        self._count(text)
        self.literal &= text not in ("inf", "-inf", "nan")
        if secret:
            _learn(text.removeprefix("b").strip("'\""))  # it may come back under another name
        if secret or (text not in ("None", "True", "False") and _holds_secret(text)):
            self.literal = False
            return HIDDEN if secret else _without_folders(text)
        return text[: KEPT_LENGTH + 1]

    def _count(self, text: str) -> str:
        self.digest = zlib.crc32(text.encode("utf-8", "replace"), self.digest)
        return text

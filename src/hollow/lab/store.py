"""What runs leave in the user's cache folder. All of it is disposable, so failures are ignored."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from hollow.disk import write_whole
from hollow.folders import cache_home, project_key
from hollow.model import Report

MAX_FILES = 300
MAX_BYTES = 200 * 2**20


def load[T](root: Path, name: str, kind: type[T]) -> T | None:
    try:
        checksum, _, body = _path(root, name).read_bytes().partition(b"\n")
        return msgspec.convert(json.loads(body), kind) if checksum == _checksum(body) else None
    except OSError, ValueError:
        return None


def save(root: Path, name: str, value: object) -> None:
    # The standard encoder, since msgspec's refuses surrogate escapes.
    body = json.dumps(msgspec.to_builtins(value)).encode()
    path = _path(root, name)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # on a full disk, the old value must not outlive the new
        write_whole(path, _checksum(body) + b"\n" + body, 0o600)
        _drop_oldest(path.parent)


def last_report(root: Path) -> Report | None:
    """The latest `mutate` report of this checkout, with its listings."""
    return load(root, "last", Report)


def last_report_time(root: Path) -> float:
    return _path(root, "last").stat().st_mtime


def _path(root: Path, name: str) -> Path:
    return cache_home() / "runs" / f"{project_key(root)}-{name}"


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def _drop_oldest(folder: Path) -> None:
    entries = sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime)
    used = 0
    for count, entry in enumerate(entries):
        used += entry.stat().st_size
        if count >= MAX_FILES or (count and used > MAX_BYTES):
            os.unlink(entry)

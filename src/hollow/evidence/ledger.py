"""A hash chain of receipts, and the signed seal that says where it ends.

A receipt is appended first and sealed second. So the file may hold more than its seal knows of:
whole receipts, which count, and then part of one, which does not. It never holds less.
"""

import fcntl
import hashlib
import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from msgspec.structs import replace

from hollow.errors import HollowError
from hollow.evidence.signing import Document, Signer, parsed, write_whole
from hollow.model import Verdict


class Receipt(Document, kw_only=True, tag="receipt"):
    previous: str = ""  # the SHA-256 of the line before
    time: str
    gate: str
    verdict: Verdict
    narrowed: str | None
    base: str | None
    head: str | None
    tree: str | None
    config: str
    settings: dict[str, Any]
    left_out: list[str]
    outputs: list[str]  # the reports that this run writes into the working tree


class Seal(Document, kw_only=True, tag="seal"):
    size: int = 0
    last: str = ""

    def after(self, line: bytes) -> Seal:
        return Seal(size=self.size + len(line), last=hashlib.sha256(line).hexdigest())


class BrokenLedger(HollowError):
    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            "broken-ledger",
            f"The receipts in {folder} cannot be trusted: {cause}.",
            f"Discard them with `rm -r {shlex.quote(str(folder))}`, then run the gates again.",
        )


class Ledger:
    def __init__(self, evidence: Path) -> None:
        self._folder = evidence / "ledger"
        self._receipts = self._folder / "receipts.jsonl"
        self._seal = self._folder / "seal.json"
        self._signer = Signer()

    def append(self, receipt: Receipt) -> None:
        """Costs the same however long the ledger is."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._receipts.open("a+b") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)
            end = self._end(stream)
            if not end.size:  # or a first receipt would be left with no seal at all
                write_whole(self._seal, self._signer.signed(end))
            line = self._signer.signed(replace(receipt, previous=end.last))
            stream.truncate(end.size)
            stream.write(line)
            stream.flush()
            os.fsync(stream.fileno())
            write_whole(self._seal, self._signer.signed(end.after(line)))

    def discard(self) -> None:
        """Needs no room on the disk."""
        shutil.rmtree(self._folder, ignore_errors=True)

    def newest_first(self) -> Iterator[Receipt]:
        """Raises BrokenLedger unless the chain is whole. The seal's signature covers every link."""
        sealed = self._seal.exists()  # asked first, since a first run may be making both
        if not self._receipts.exists():
            if sealed:
                raise BrokenLedger(self._folder, "their file is gone")
            return iter(())
        with self._receipts.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_SH)
            end = self._end(stream)
            stream.seek(0)
            lines = stream.read(end.size).splitlines(keepends=True)
        reached = Seal()
        for number, line in enumerate(lines, 1):
            if f'"previous":"{reached.last}"'.encode() not in line:
                cause = f"the chain breaks at line {number}, so one was edited, moved or removed"
                raise BrokenLedger(self._folder, cause)
            reached = reached.after(line)
        if reached != end:
            raise BrokenLedger(self._folder, "the last one is not the one that was sealed")
        return (parsed(line, Receipt) for line in reversed(lines))

    def _end(self, stream: BinaryIO) -> Seal:
        """The seal, moved past any receipt whose run was killed before it could seal it."""
        size = os.fstat(stream.fileno()).st_size
        if not (size or self._seal.exists()):
            return Seal()
        end = self._signer.verified(self._seal.read_bytes(), Seal) if self._seal.exists() else None
        if end is None:
            raise BrokenLedger(self._folder, "their seal is missing, edited or by another key")
        if size < end.size:
            raise BrokenLedger(self._folder, "their file was cut short")
        stream.seek(end.size)
        for line in stream:
            if line.endswith(b"\n"):
                receipt = self._signer.verified(line, Receipt)
                if receipt is None or receipt.previous != end.last:
                    raise BrokenLedger(self._folder, "their file was edited or added to")
                end = end.after(line)
        return end

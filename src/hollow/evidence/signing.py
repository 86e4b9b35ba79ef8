"""Signed documents, one a line, and the local key that signs them."""

import json
import os
import shlex
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec import Struct

from hollow.errors import HollowError
from hollow.folders import state_home

VERSION = 1
KEY_BYTES = 32
OPENING, MIDDLE, CLOSING = b'{"signature":"', b'","signed":', b"}\n"


class Document(Struct, kw_only=True, tag_field="format", rename="camel"):
    """A subclass's tag names its format, so that one kind cannot stand in for another."""

    version: int = VERSION


class Signer:
    """The key is made on first use."""

    def __init__(self) -> None:
        path = state_home() / "key"
        if not path.exists():
            with suppress(FileExistsError):  # another run made it first
                write_whole(path, os.urandom(KEY_BYTES), replace=False)
        secret, named = path.read_bytes(), shlex.quote(str(path))
        if path.stat().st_mode & 0o077:
            cause = f"Other users can read the signing key {path}."
            raise HollowError("key", cause, f"Run `chmod 600 {named}`.")
        if len(secret) != KEY_BYTES:
            cause = f"The signing key {path} is damaged."
            raise HollowError("key", cause, f"Run `rm {named}`, which voids all that it signed.")
        self._key = Ed25519PrivateKey.from_private_bytes(secret)

    def signed(self, document: Document) -> bytes:
        # The standard encoder, since msgspec's refuses surrogate escapes.
        body = json.dumps(msgspec.to_builtins(document), separators=(",", ":")).encode()
        return OPENING + self._key.sign(body).hex().encode() + MIDDLE + body + CLOSING

    def verified[D: Document](self, line: bytes, kind: type[D]) -> D | None:
        """None unless this key signed exactly this line, as a document of this kind."""
        signature, _, body = line.removeprefix(OPENING).removesuffix(CLOSING).partition(MIDDLE)
        try:
            self._key.public_key().verify(bytes.fromhex(signature.decode()), body)
            return parsed(line, kind)
        except InvalidSignature, ValueError:
            return None


def parsed[D: Document](line: bytes, kind: type[D]) -> D:
    """The document in a line that is already known to be genuine."""
    fields = json.loads(line)["signed"]
    if fields["version"] > VERSION:
        cause = f"A newer hollow wrote this project's {fields['format']} in {state_home()}."
        raise HollowError("newer-format", cause, "Upgrade hollow.")
    return msgspec.convert(fields, kind)


def write_whole(path: Path, content: bytes, *, replace: bool = True) -> None:
    """The file appears complete or not at all, and only its owner can read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with open(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(descriptor)
        (os.replace if replace else os.link)(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)

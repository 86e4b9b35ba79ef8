"""A change, packed to be judged on another machine."""

import io
import os
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hollow import config as configuration
from hollow.change.diff import ChangedFile
from hollow.change.reader import Change
from hollow.change.repository import Repository
from hollow.change.roles import Roles
from hollow.change.shadow import write_shadow
from hollow.change.snapshot import Snapshot
from hollow.config import Config
from hollow.errors import HollowError
from hollow.folders import scratch_home
from hollow.lab.manifest import Manifest
from hollow.lab.placing import Entry, edited_meanwhile, signature

MAX_BYTES = 2**30


class Parcel(Struct, frozen=True):
    """The change travels as it was read here, since git may be set up otherwise over there."""

    archive: bytes  # what a lab's copy would hold
    snapshot: Snapshot
    base: str | None
    files: list[ChangedFile]
    folder: str  # the current one, from the root
    flags: dict[str, Any]
    environments: list[str]  # virtual ones in the tree, which do not travel


def pack(change: Change, config: Config) -> Parcel:
    snapshot, archive = change.snapshot, io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="hollow-git-", dir=scratch_home(snapshot.root)) as git:
        _write_history(change.repository, snapshot.head, Path(git))
        manifest = Manifest(snapshot, Path(git), everything=False)
        _write_archive(manifest, archive)
    flags = dict(config.flags)
    for name in {"target", "rails"} & flags.keys():
        flags[name] = [os.path.relpath(config.cwd / path, config.cwd) for path in flags[name]]
    folder = config.cwd.relative_to(snapshot.root).as_posix()
    return Parcel(
        archive.getvalue(),
        snapshot,
        change.base,
        change.files,
        folder,
        flags,
        manifest.environments,
    )


def unpack(parcel: Parcel, root: Path) -> tuple[Change, Config]:
    with tarfile.open(fileobj=io.BytesIO(parcel.archive)) as archive:
        archive.extractall(root, filter="tar")
    (root / parcel.folder).mkdir(parents=True, exist_ok=True)
    config = configuration.load(root / parcel.folder, parcel.flags)
    snapshot = replace(parcel.snapshot, root=root, taken_ns=time.time_ns())
    change = Change(Repository(root), Roles(root, config), snapshot, parcel.base, parcel.files)
    return change, config


def _write_history(repository: Repository, head: str, folder: Path) -> None:
    """A .git that stands alone, with HEAD's history and no remote, whose URL may hold a token."""
    write_shadow(repository, head, folder)
    refs = repository.run("for-each-ref", f"--merged={head}", "--format=%(objectname) %(refname)")
    (folder / "packed-refs").write_bytes(refs)
    (folder / "objects/pack").mkdir()
    with tempfile.TemporaryFile() as tips:
        tips.write(b"\n".join([head.encode(), *(row.split()[0] for row in refs.splitlines()), b""]))
        tips.seek(0)
        repository.run(
            *("pack-objects", "-q", "--revs", "--missing=allow-promisor"),
            str(folder / "objects/pack/pack"),
            env={"GIT_OBJECT_DIRECTORY": str(folder / "objects")},
            stdin=tips,
        )
    (folder / "objects/info/alternates").unlink()
    edit = ("config", "--file", str(folder / "config"))
    for name in set(repository.fields(*edit, "--list", "--name-only", "-z")):
        if name.startswith("remote."):
            repository.run(*edit, "--unset-all", name)


def _write_archive(manifest: Manifest, stream: io.BytesIO) -> None:
    folders = {
        name: files for name, files in manifest.folders.items() if not name.endswith("__pycache__")
    }
    size = sum(entry.signature[1] for files in folders.values() for entry in files.values())
    if size > MAX_BYTES:
        raise HollowError(
            "too-large",
            f"The project, its history and its ignored files are {size >> 20:,} MiB, and at most "
            f"{MAX_BYTES >> 20:,} can be sent to a cluster.",
            "Run from a fresh, shallower clone, or use --shard on machines that have a checkout.",
        )
    with tarfile.open(fileobj=stream, mode="w:gz", compresslevel=1) as archive:
        for folder, files in folders.items():
            member = tarfile.TarInfo(folder or ".")
            member.type, member.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(member)
            for name, entry in files.items():
                _add(archive, os.path.join(folder, name), entry)


def _add(archive: tarfile.TarFile, path: str, entry: Entry) -> None:
    member = tarfile.TarInfo(path)
    if entry.link is not None:
        member.type, member.linkname = tarfile.SYMTYPE, entry.link
        archive.addfile(member)
    elif entry.judged or os.access(entry.source, os.R_OK):
        with open(entry.source, "rb") as content:
            about = os.fstat(content.fileno())
            member.mode, member.size, member.mtime = about.st_mode, about.st_size, about.st_mtime
            archive.addfile(member, content)
            if entry.judged and signature(os.fstat(content.fileno())) != entry.signature:
                raise edited_meanwhile(path)

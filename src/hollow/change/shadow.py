"""Git metadata for a copy: it reads like the user's repository, and cannot write to it."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hollow.change.repository import Repository

# Settings that describe content. Others could name the real tree, its hooks or a remote to push to.
CARRIED = r"^(core\.(autocrlf|eol|filemode|symlinks|ignorecase|sparsecheckout)|user\.(name|email)|extensions\.objectformat|remote\..*\.(url|fetch))$"  # noqa: E501
HISTORY = ("packed-refs", "HEAD")


def write_shadow(repository: Repository, head: str, folder: Path) -> None:
    for name in ("objects/info", "refs/heads", "refs/tags", "info"):
        (folder / name).mkdir(parents=True)
    (folder / "objects/info/alternates").write_bytes(bytes(repository.common_dir / "objects"))
    for name, content in zip(HISTORY, _history(repository, head), strict=True):
        (folder / name).write_bytes(content)
    (folder / "config").write_bytes(os.fsencode(_config(repository)))
    own = [repository.git_dir / "index", *repository.git_dir.glob("sharedindex.*")]
    for source, name in (
        *((path, path.name) for path in own),
        *((repository.common_dir / name, name) for name in ("shallow", "info/exclude")),
    ):
        with suppress(FileNotFoundError):
            shutil.copy2(source, folder / name)


def history_in(shadow: Path) -> str:
    """A digest of where every branch and tag stood when the shadow was written, and HEAD too."""
    return _digest((shadow / name).read_bytes() for name in HISTORY)


def history_now(repository: Repository, head: str) -> str:
    return _digest(_history(repository, head))


def _history(repository: Repository, head: str) -> tuple[bytes, bytes]:
    refs = repository.run("for-each-ref", "--format=%(objectname) %(refname)")
    branch = repository.ask("symbolic-ref", "-q", "HEAD")
    return refs, os.fsencode(f"ref: {branch}\n" if branch else f"{head}\n")


def _digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()


def _config(repository: Repository) -> str:
    lines = ["[core]\nrepositoryformatversion = 1\nbare = false"]
    for entry in (repository.ask("config", "--local", "-z", "--get-regexp", CARRIED) or "").split(
        "\0"
    ):
        name, _, value = entry.partition("\n")
        section, _, rest = name.partition(".")
        group, _, key = rest.rpartition(".")
        if key:
            header = f"[{section} {_quoted(group)}]" if group else f"[{section}]"
            lines.append(f"{header}\n{key} = {_quoted(value or 'true')}")
        if key == "url":
            lines.append(f"pushurl = {os.devnull}")
    return "\n".join(lines) + "\n"


def _quoted(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

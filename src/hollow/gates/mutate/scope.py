"""Decide which files and lines are mutated, and name what is not."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from hollow.change.diff import SUBMODULE_MODE, SYMLINK_MODE, ChangedFile
from hollow.change.reader import Change
from hollow.change.roles import LANGUAGES, glob_matcher, language_of
from hollow.config import Config
from hollow.errors import HollowError
from hollow.model import Listing, SourceFile, Unjudged, text_of
lazy from hollow.lab.environments import python_version

LFS_POINTER = b"version https://git-lfs"


class Scope(Struct):
    sources: list[SourceFile] = []  # targets first
    targets: set[str] = set()
    named_targets: set[str] = set()  # by --target, each of which must get a mutant
    unjudged: list[Unjudged] = []
    touches_source: bool = False


class Ticket(Struct):
    rails: list[str] = []


class Rails(Struct):
    rails: list[str] = []
    tickets: list[Ticket] = []


def scope_of(change: Change, config: Config) -> Scope:
    scope = Scope()
    folder = config.folder_of("target")
    scope.named_targets = {target_path(change, folder, name) for name in config.settings.target}
    scope.targets = scope.named_targets | _rail_targets(change, config, scope.unjudged)
    scope.sources = [change.whole(path) for path in sorted(scope.targets)]
    scope.touches_source = bool(scope.targets)
    for file in change.files:
        if file.path not in scope.targets:
            _add(scope, change, file)
    scope.unjudged += [
        Unjudged(file=path, kind="untracked", reason="untracked, so left out of the copy")
        for path in change.snapshot.left_out
    ]
    if any(b"version_info" in source.content for source in scope.sources):
        version = python_version(config.settings.test_cmd or "", config.folder_of("test_cmd"))
        scope.sources = [msgspec.structs.replace(s, runtime=version) for s in scope.sources]
    return scope


def listings_of(sources: Iterable[SourceFile]) -> dict[str, Listing]:
    return {
        source.path: Listing(
            language=language_of(source.path),
            text=text_of(source.content),
            changed_lines=sorted(source.lines),
        )
        for source in sources
    }


def changed_tests(change: Change) -> frozenset[tuple[str, str]]:
    """The file and name of each test function that the change touched; no name for JavaScript."""
    found = set()
    for file in change.files:
        if file.role.kind == "test" and file.role.language == "javascript":
            found.add((file.path, ""))
        elif (
            file.role.kind == "test" and file.lines and (change.snapshot.root / file.path).exists()
        ):
            name, decorating = "", False
            for number, line in enumerate(text_of(change.content(file.path)).split("\n"), 1):
                if definition := re.match(r"\s*(?:async )?def (test\w*)", line):
                    name, touched = definition[1], decorating
                    decorating = False
                elif line.lstrip().startswith("@") or not name:
                    name, touched = "", False
                    decorating |= number in file.lines
                if name and (touched or (number in file.lines and line.strip())):
                    found.add((file.path, name))
    return frozenset(found)


def _add(scope: Scope, change: Change, file: ChangedFile) -> None:
    def skip(kind: str, reason: str, line: int | None = None) -> None:
        scope.unjudged.append(Unjudged(file=file.path, line=line, kind=kind, reason=reason))

    if file.mode == SUBMODULE_MODE:
        skip("submodule", "a submodule")
    elif file.role.kind == "other-language":
        skip("other-language", "in a language that hollow cannot mutate")
    elif file.role.kind == "out-of-scope":
        skip("out-of-scope", file.role.reason)
    elif file.role.kind != "source":
        return
    elif file.deleted:
        scope.touches_source = True
        skip("deletion", "deleted")
    elif file.mode == SYMLINK_MODE:
        skip("symlink", "a symbolic link")
    elif (source := change.source(file)).content.startswith(LFS_POINTER):
        raise HollowError("lfs", f"{file.path} is a Git LFS pointer.", "Run `git lfs pull`.")
    else:
        scope.touches_source = True
        scope.sources += [source] if source.lines or file.deletions else []
        for line in file.deletions:
            skip("deletion", "lines were only deleted here", line)


def target_path(change: Change, folder: Path, name: str) -> str:
    def refusal(cause: str, hint: str) -> HollowError:
        return HollowError("bad-target", f"The target {name} {cause}.", hint)

    root = change.snapshot.root
    spellings = [base / name.replace("\\", "/") for base in (folder, root)]
    file = next((path for path in spellings if path.exists()), spellings[0]).resolve()
    if not file.is_relative_to(root):
        raise refusal(f"is outside the repository {root}", "Name a file inside it.")
    if not file.is_file():
        raise refusal("is not a file", "Give the option once for each source file.")
    if file.suffix not in LANGUAGES:
        raise refusal("is in no supported language", f"Name a {' or '.join(LANGUAGES)} file.")
    path = file.relative_to(root).as_posix()
    if path not in change.snapshot.files:
        raise refusal("is not tracked by this repository", "Commit it, or pass --uncommitted.")
    return path


def _rail_targets(change: Change, config: Config, unjudged: list[Unjudged]) -> set[str]:
    root, folder = change.snapshot.root, config.folder_of("rails")
    globs = tuple(glob for name in config.settings.rails for glob in _globs_in(folder / name))
    targets = set()
    for path in filter(glob_matcher(globs, folder, root), change.snapshot.files if globs else ()):
        is_plain_file = os.path.isfile(root / path) and not os.path.islink(root / path)
        if change.roles.of(path).kind == "source" and is_plain_file:
            targets.add(path)
        else:
            unjudged.append(Unjudged(file=path, kind="rail", reason="on a rail, but not source"))
    if globs and not (targets or unjudged):
        reason = "its globs match no tracked file"
        unjudged += [
            Unjudged(file=name, kind="rail", reason=reason) for name in config.settings.rails
        ]
    return targets


def _globs_in(file: Path) -> list[str]:
    hint = 'It must be JSON: {"rails": [globs]} or {"tickets": [{"rails": [globs]}]}.'
    try:
        rails = msgspec.convert(json.loads(file.read_bytes()), Rails)
    except (OSError, ValueError, RecursionError) as error:
        raise HollowError("bad-rails", f"Cannot read the rails in {file}: {error}", hint) from None
    globs = rails.rails + [glob for ticket in rails.tickets for glob in ticket.rails]
    if not globs:
        raise HollowError("bad-rails", f"{file} declares no rails.", hint)
    return globs

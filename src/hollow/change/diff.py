"""Which files a change touched, and which of their lines."""

import re

from msgspec import Struct
lazy from unidiff.patch import PatchSet

from hollow.change.repository import Repository
from hollow.change.roles import LANGUAGES, Role, Roles
from hollow.model import text_of

SUBMODULE_MODE = "160000"
SYMLINK_MODE = "120000"
# hollow: ignore[array-literal-shrink] plumbing ignores the settings that these flags rule out
DIFF = ("diff-tree", "-r", "--find-renames", "-l10000", "--no-ext-diff", "--no-textconv")


# hollow: ignore[drop-keyword, bool-flip] frozen only guards against a slip of ours
class ChangedFile(Struct, frozen=True):
    path: str
    old_path: str | None  # None for a new file
    old_blob: str | None
    mode: str
    role: Role
    deleted: bool
    lines: frozenset[int]  # added or changed; known only for the supported languages
    deletions: tuple[int, ...]  # for each hunk that only deletes, the line before it


def changed_files(
    repository: Repository, base: str, tree: str, roles: Roles, env: dict[str, str]
) -> list[ChangedFile]:
    fields = iter(repository.fields(*DIFF, "--raw", "-z", base, tree, env=env))
    hunks = _hunks_by_blobs(repository, base, tree, env)
    files = []
    for about in fields:
        old_mode, mode, old_blob, blob, status = about[1:].split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        role = roles.of(path)
        # Code that moves into scope from a test, a doc or another language was never judged.
        entered_scope = role.kind == "source" and roles.of(old_path) != role
        is_new = status in ("A", "T") or entered_scope
        lines, deletions = hunks.get((old_blob, blob), (frozenset[int](), ()))
        unpaired = is_new or (old_blob != blob and (old_blob, blob) not in hunks)
        if role.language and mode.startswith("100") and unpaired:
            file = repository.root / path
            count = len(file.read_bytes().removesuffix(b"\n").split(b"\n")) if file.exists() else 0
            lines, deletions = frozenset(range(1, count + 1)), ()
        files.append(
            ChangedFile(
                path=path,
                old_path=None if is_new else old_path,
                old_blob=None if is_new or old_mode == SUBMODULE_MODE else old_blob,
                mode=old_mode if status == "D" else mode,
                role=role,
                deleted=status == "D",
                lines=lines,
                deletions=deletions,
            )
        )
    return files


def _hunks_by_blobs(
    repository: Repository, base: str, tree: str, env: dict[str, str]
) -> dict[tuple[str, str], tuple[frozenset[int], tuple[int, ...]]]:
    """Keyed by the pair of blobs, since a patch's file names can be ambiguous."""
    # hollow: ignore[array-literal-shrink, drop-keyword, empty-loop] the globs only save time
    patch = repository.run(
        *(*DIFF, "-U0", "--text", "--full-index", "--diff-filter=MR", base, tree, "--"),
        *(f"*{suffix}" for suffix in LANGUAGES),
        env=env,
    )
    found = {}
    for section in text_of(patch).split("\ndiff --git "):
        if blobs := re.search(r"^index (\w+)\.\.(\w+)", section, re.MULTILINE):
            rows = ("--- a\n+++ b\n@@ " + section.partition("\n@@ ")[2]).split("\n")
            hunks = PatchSet(f"{row}\n" for row in rows)[0]
            added = (line.target_line_no for hunk in hunks for line in hunk if line.is_added)
            deletions = tuple(max(hunk.target_start, 1) for hunk in hunks if not hunk.added)
            found[blobs[1], blobs[2]] = (frozenset(filter(None, added)), deletions)
    return found

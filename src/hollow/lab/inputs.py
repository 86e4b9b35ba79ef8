"""What a run's answer depended on besides the judged tree, and whether any of that has changed."""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator

from msgspec import Struct

from hollow.change.reader import Change
from hollow.change.shadow import history_now
from hollow.change.snapshot import Snapshot
from hollow.lab.manifest import TOOL_STATE

# A shell or terminal changes these between two commands, and no test has reason to read them.
VOLATILE_VARIABLES = re.compile(
    r"_|OLDPWD|SHLVL|WINDOWID|GPG_TTY|SECURITYSESSIONID|(SSH|TMUX|ITERM|KITTY|VSCODE|STARSHIP)_?.*"
    r"|.*SESSION_ID|HYPERFINE_.*|PYTEST_CURRENT_TEST"
)
IMPORTABLE = (".py", ".pth", ".so", ".js", ".mjs", ".cjs", ".ts")
NEVER_READ = re.compile(r"(^|/)(\.[^/]*cache[^/]*|\.coverage[^/]*|\.idea|\.vscode|\.DS_Store)(/|$)")
MAX_IGNORED = 50_000


class Inputs(Struct):
    stamps: dict[str, str]  # of files and folders that were read, by absolute path
    ignored: list[str]  # every ignored file that there was
    looked_for: list[str]  # paths in the tree that tests asked about, there or not
    listed: list[str]  # folders in the tree whose entries tests listed
    blind: bool  # a program that the probe cannot watch took part
    history: str | None  # git's refs, if the tests used git


def environment_digest() -> str:
    stable = sorted(
        pair for pair in os.environ.items() if not VOLATILE_VARIABLES.fullmatch(pair[0])
    )
    return hashlib.sha256(ascii(stable).encode()).hexdigest()


def programs_in(command: str) -> Iterator[str]:
    """The programs and files outside the tree that a command names."""
    for word in re.findall(r"[\w./+-]+", command):
        if found := word if os.path.isabs(word) else "/" not in word and shutil.which(word):
            yield found


def stamp(path: str) -> str:
    try:
        about = os.stat(path)
        if stat.S_ISDIR(about.st_mode):
            names = sorted(set(os.listdir(path)) - {"__pycache__"})
            return hashlib.sha256(ascii(names).encode()).hexdigest()
    except OSError, ValueError:
        return ""
    return f"{about.st_ino} {about.st_size} {about.st_mtime_ns} {_touched_ns(about)}"


def _touched_ns(about: os.stat_result) -> int:
    """uv links one file into many environments, and each new link moves its change time."""
    return about.st_mtime_ns if about.st_nlink > 1 else about.st_ctime_ns


def changed_since(paths: Iterable[str], time_ns: int) -> bool:
    """Whether a file changed during the run, which ties its answer to neither version."""
    files = (path for path in paths if os.path.isfile(path))
    return any(_touched_ns(os.stat(path)) > time_ns for path in files)


def ignored_files(snapshot: Snapshot) -> list[str] | None:
    """An environment counts as one entry. None when there are too many to keep track of."""
    found: list[str] = []
    waiting = list(snapshot.ignored)
    while waiting and len(found) <= MAX_IGNORED:
        path = waiting.pop()
        name, place = path.rpartition("/")[2], f"{snapshot.root}/{path}"
        if name in TOOL_STATE or name == "__pycache__":
            continue
        is_opaque = name == "node_modules" or os.path.exists(f"{place}/pyvenv.cfg")
        is_folder = os.path.isdir(place) and not (is_opaque or os.path.islink(place))
        if is_folder and (children := os.listdir(place)):
            waiting += [f"{path}/{child}" for child in children]
        else:
            found.append(path)
    return None if waiting else found


def still_hold(inputs: Inputs, change: Change) -> bool:
    snapshot = change.snapshot
    if inputs.history and inputs.history != history_now(change.repository, snapshot.head):
        return False
    now = ignored_files(snapshot)
    if now is None or any(stamp(path) != old for path, old in inputs.stamps.items()):
        return False
    before = set(inputs.ignored)
    if not all(map(NEVER_READ.search, before.difference(now))):
        return False
    new = [path for path in now if path not in before]
    old_folders = {f for path in [*snapshot.files, *before] for f in _folders(path)} if new else ()
    looked_for, listed = set(inputs.looked_for), set(inputs.listed)

    def would_be_seen(path: str) -> bool:
        if not looked_for.isdisjoint([*_folders(path), path]):
            return True
        holder = max((folder for folder in _folders(path) if folder in old_folders), default="")
        could_matter = inputs.blind or path.endswith(IMPORTABLE) or holder in listed
        return could_matter and not NEVER_READ.search(path)

    return not any(map(would_be_seen, new))


def _folders(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]

"""Where hollow keeps its own files: never inside the user's repository."""

import hashlib
import os
import tempfile
from pathlib import Path

lazy from platformdirs import user_cache_path, user_state_path

from hollow.disk import ensure_room
from hollow.errors import HollowError


def scratch_home(root: Path) -> Path:
    """A temp folder outside the repository, where a copy cannot be mistaken for a part of it."""
    for candidate in (tempfile.gettempdir(), "/tmp", "/var/tmp"):
        folder = Path(candidate).resolve()
        if not folder.is_relative_to(root) and os.access(folder, os.W_OK):
            ensure_room(folder)
            return folder
    raise HollowError(
        "no-temp-folder",
        f"Every temp folder is inside {root} or is read-only.",
        "Set TMPDIR to a writable folder outside the repository.",
    )


def cache_home() -> Path:
    return user_cache_path("hollow")


def state_home() -> Path:
    return user_state_path("hollow")


def project_key(root: Path) -> str:
    """A file name that stands for one checkout."""
    return hashlib.sha256(bytes(root)).hexdigest()[:24]

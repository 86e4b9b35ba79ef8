"""Write to a disk that may be full, and tell when it is."""

import errno
import os
import re
from pathlib import Path

from hollow.errors import HollowError

LEAST_BYTES = 2**20
LEAST_FILES = 16
FREE_SOME = "Free some space, or set TMPDIR to a larger disk."
COMPLAINT = re.compile(r"No space left on device|quota exceeded|disk is full|ENOSPC|EDQUOT", re.I)


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """The file is replaced whole or not at all. It keeps its mode, and a link to it stays one."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".hollow-{os.urandom(6).hex()}.tmp")
    try:
        draft.touch(mode, exist_ok=False)
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def ensure_room(folder: Path) -> None:
    """Without it tests fail whatever the code, and the probe cannot say what it saw."""
    about = os.statvfs(folder)
    blocks = about.f_bfree if os.geteuid() == 0 else about.f_bavail
    # Some file systems have no fixed size or number of files, and give zero for it.
    short_of_bytes = about.f_blocks and blocks * about.f_frsize < LEAST_BYTES
    if short_of_bytes or (about.f_files and about.f_ffree < LEAST_FILES):
        raise HollowError("disk-full", f"The disk that holds {folder} is full.", FREE_SOME)


def is_lack_of_room(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def tells_of_no_room(text: str) -> bool:
    """A quota, or a disk that was full only for a moment, shows nowhere but in messages."""
    return COMPLAINT.search(text) is not None

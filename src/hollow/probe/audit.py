"""Notice what a process does beyond its copy.

A test that reaches outward (a port, a lock, a child, a file elsewhere) can collide with another
worker's, so the lab does not take its failure at face value.
"""

from __future__ import annotations

import os
import sys
from _frozen_importlib_external import PathFinder
from _weakref import ref

from . import children, inputs, loading, outside, variables, wire
from .inputs import DEVICES, absolute
from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
LOOPBACK = ("127.0.0.1", "::1", "localhost")
SPAWNS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")

_SEPARATORS = str.maketrans(dict.fromkeys("'\"[](),;<>=|&", " "))

_listeners: list[Any] = []  # weak references to sockets that were bound to port 0


class Trespass(PermissionError):
    """A write that would change the user's own tree or environment."""


def install() -> None:
    handlers: dict[str, Callable[..., None]] = {
        "open": _opened,
        "exec": _executed,
        "import": _imported,
        "sys.excepthook": _uncaught,
        "socket.bind": _bound,
        "sqlite3.connect": _connected,
        "os.rename": _renamed,
        "os.mkdir": _made_folder,
        **dict.fromkeys(("os.truncate", "os.chmod", "shutil.rmtree"), _changed),
        **dict.fromkeys(("os.remove", "os.rmdir"), _removed),
        **dict.fromkeys(("os.link", "os.symlink"), _linked),
        **dict.fromkeys(("os.listdir", "os.scandir"), inputs.note_listing),
        **dict.fromkeys(("fcntl.flock", "fcntl.lockf"), _locked),
        **dict.fromkeys(SPAWNS, _spawned),
        **dict.fromkeys(("os.putenv", "os.unsetenv"), variables.note_change),
        "socket.connect": _dialled,
        "socket.sendto": _outward,
        **dict.fromkeys(("os.fork", "os.forkpty"), _forked),
    }

    def dispatch(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers:
            try:
                handlers[event](*arguments)
            except Trespass:
                raise
            except Exception:
                pass  # an error here would surface in the user's call, where anything may be mocked

    sys.addaudithook(dispatch)
    if state.plan.record:
        inputs.install()


def uses_unseen_driver() -> bool:
    return any(name in sys.modules for name in wire.UNSEEN_DRIVERS)


def owes_clean_up() -> bool:
    return state.may_owe_clean_up or uses_unseen_driver()


def leave_if_bound_inside() -> None:
    if state.plan.stays_inside:
        state.emit("refused")
        os._exit(1)


def note_shared_resource() -> None:
    _outward()


def _imported(name: str, *_: object) -> None:
    if name in wire.UNSEEN_DRIVERS and PathFinder.find_spec(name):  # Django tries several
        leave_if_bound_inside()
        state.emit("unseen-driver")


def _outward(*_: object, how: int = wire.LASTING) -> None:
    if how == wire.LASTING:
        leave_if_bound_inside()
    state.may_owe_clean_up |= how == wire.LASTING or (not state.has_tested and state.outward < how)
    may_outlive_tests = state.is_offshoot or not state.has_tested  # as a pool's worker does
    if state.outward < how or (how == wire.LASTING and may_outlive_tests):
        state.outward = how
        state.emit("outward", how)


def _dialled(_socket: object, address: Any) -> None:
    caller = sys._getframe(2)
    if caller.f_globals.get("__name__") == "multiprocessing.forkserver":
        _forked()
    elif not (inputs.package_of(caller) == "pytest_rerunfailures" or _is_served_here(address)):
        _outward()


def _is_served_here(address: Any) -> bool:
    """By this process, on a port that the system chose, which no other worker can have."""
    if not (isinstance(address, tuple) and address[0] in LOOPBACK):
        return False
    _listeners[:] = [held for held in _listeners if (one := held()) and one.fileno() >= 0]
    try:
        return any(held().getsockname()[1] == address[1] for held in _listeners)
    except Exception:
        return False  # a fork has been cut off from it


def _forked(*_: object) -> None:
    _outward(how=wire.IN_PASSING)


def _locked(descriptor: int, *_: object) -> None:
    state.locks.add((descriptor, os.fstat(descriptor).st_ino))
    _outward()


def _spawned(*call: Any) -> None:
    if children.is_hypothesis_asking_git(call[0]):
        return
    if sys.executable not in map(str, call[:1]):  # a Python is held to the same plan
        leave_if_bound_inside()
        outside.note_write(outside.ANYWHERE)
    state.may_owe_clean_up = True
    state.emit("spawned")
    words = " ".join(f" {part!s} " for part in call[:2]).translate(_SEPARATORS).split()
    for word in words:
        if word.startswith("/") and os.path.isfile(word):
            inputs.note_read(word)
    _outward(how=wire.AWAITED if children.is_awaited_python(call[0]) else wire.IN_PASSING)


def _bound(socket: object, address: Any) -> None:
    if isinstance(address, tuple) and not address[1]:
        _listeners.append(ref(socket))
    elif isinstance(address, tuple) or os.fsdecode(address).startswith("\0"):  # a name, no file
        _outward()
    else:
        _changed(address)


def _connected(database: Any) -> None:
    path, _, options = os.fsdecode(database).removeprefix("file:").partition("?")
    if path in ("", ":memory:") or "mode=memory" in options:
        return
    is_read_only = "mode=ro" in options or "immutable=1" in options
    _opened(path, None, os.O_RDONLY if is_read_only else os.O_RDWR)


def _made_folder(path: Any, *_: object) -> None:
    if not os.path.isdir(path):
        _changed(path)


def _renamed(source: Any, destination: Any, *_: object) -> None:
    _changed(source)
    _changed(destination)


def _linked(_source: object, path: Any, *_: object) -> None:
    _changed(path)


def _removed(path: Any, folder: int) -> None:
    """`rmtree` names the files inside by their folder's descriptor, and the top by its path."""
    if folder < 0 or os.path.isabs(path):
        _changed(path)


def _changed(path: Any, *_: object) -> None:
    path, plan = absolute(path), state.plan
    if plan.record and not state.has_tested and (name := state.in_copy(path)):
        note_early_write(name)
    if f"{path}/".startswith(plan.links_out):
        raise Trespass(f"hollow does not let the tests write through a link; open {path} read-only")
    if state.before_changing:
        state.before_changing(path)
    if path.startswith((plan.lab, *DEVICES)) or "/__pycache__" in path:
        return
    _outward()
    outside.note_write(path)
    in_tree = path.startswith(plan.root + "/") and not path.startswith(plan.shared)
    installing = (
        "pip._internal" in sys.modules and "-packages/" in path and path.startswith(sys.prefix)
    )
    if in_tree or installing:
        raise Trespass(f"hollow does not let the tests write to {path}; use a relative path")


def note_early_write(path: str) -> None:
    """A later fork of this process would find it gone."""
    if not (state.wrote_early or wire.is_a_tools_own(path)):
        state.wrote_early = True
        state.emit("wrote-early")


def _opened(path: Any, _mode: object, flags: int) -> None:
    if path is state.plan.events:
        return
    if flags & WRITING:
        _changed(path)
    path = absolute(path)
    if path.startswith(DEVICES) or path.endswith(".pyc") or "/__pycache__/" in path:
        return
    inputs.note_read(path)
    counts = state.plan.record and (state.test or not state.has_tested)
    if counts and loading.watched_file(path) and inputs.package_of(sys._getframe(2)) != __package__:
        state.emit("source-read-by-test" if state.test else "source-read")
    if not (path.startswith(state.plan.lab) or outside.is_installed(path) or path[-3:] == ".py"):
        _outward(how=wire.IN_PASSING)
        if not flags & os.O_WRONLY:
            outside.note_look(path)


def _executed(code: CodeType) -> None:
    if code.co_name != "<module>" or code.co_filename.startswith("<"):
        return
    if file := loading.watched_file(code.co_filename, state.plan.root):
        state.emit("escaped", file)
    elif (file := loading.watched_file(code.co_filename)) and wire.BROKE not in code.co_names:
        state.emit("uncounted", file)


def _uncaught(_hook: object, kind: type[BaseException], error: BaseException, _: object) -> None:
    if not os.path.exists(f"{state.desk}/{wire.SESSION_CLAIM}"):
        from .session import describe

        state.emit("uncaught", *describe(error))

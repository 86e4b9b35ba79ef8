"""Whether a change loosens hollow's own settings."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from posixpath import basename, dirname, join
from typing import Any

import msgspec

from hollow.change.sides import Side, Sides
from hollow.config import CONFIG_FILES, Check, Fault, Settings, settings_from, table_in
from hollow.errors import HollowError
from hollow.gates.weakened.kinds import finding, shortened
from hollow.model import Finding

Rule = Callable[[Any, Any], bool]
DEFAULT_MAX = 20  # the least that the automatic cap can be


def _harmless(old: object, new: object) -> bool:
    return False


def _entry_lost(old: Any, new: Any) -> bool:
    return any(entry not in (new or ()) for entry in old or ())


def _entry_added(old: Any, new: Any) -> bool:
    return _entry_lost(new, old)


def _fewer_mutants(old: int | None, new: int | None) -> bool:
    if new == 0 or old == 0:
        return old == 0
    # The automatic cap grows with the change, so any number may be below it.
    return old is None or (DEFAULT_MAX if new is None else new) < old


def _fewer_matches(old: Any, new: Any) -> bool:
    """A glob that starts with `!` takes back those before it."""
    if any(str(glob).startswith("!") for glob in new):
        return bool(new[: len(old)] != old or any(str(g).startswith("!") for g in new[len(old) :]))
    return any(glob not in new and not str(glob).startswith("!") for glob in old)


def _not_all_kept_by(keeps: Rule) -> Rule:
    return lambda old, new: not all(any(keeps(was, now) for now in new) for was in old)


def _is_as_strict(old: Any, new: Any) -> bool:
    """A check's timeout is free to change, since a run that reaches it never passes."""
    was, now = (msgspec.convert(table, Check) for table in (old, new))
    return (
        (was.id, was.command) == (now.id, now.command)
        and was.failure_marker in (None, now.failure_marker)
        and was.failure_test in (None, now.failure_test)
        and set(now.failure_exit_codes) <= set(was.failure_exit_codes)
    )


def _is_as_demanding(old: Any, new: Any) -> bool:
    was, now = (msgspec.convert(table, Fault) for table in (old, new))
    same_edit = (was.file, was.find, was.replace) == (now.file, now.find, now.replace)
    return same_edit and set(was.checks) <= set(now.checks)


# Whether going from one value to a different one lets more changes pass. A key that is not here
# counts as loosened by any change, except more entries in a list or a first value.
RULES: dict[str, Rule] = {
    "test-cmd": lambda old, new: old is not None,
    "test-cmds": lambda old, new: True,  # a new entry takes files away from the old command
    "base": lambda old, new: True,
    "max": _fewer_mutants,
    "timeout-ms": lambda old, new: new < old,  # a mutant that times out is killed
    "target": _entry_lost,
    "rails": _entry_lost,
    "test-glob": lambda old, new: _entry_added(old, new) or _entry_lost(old, new),
    "source-glob": _entry_lost,
    "exclude": _entry_added,
    "uncommitted": _harmless,  # without it, uncommitted work is an error
    "allow-empty": lambda old, new: bool(new),
    "jobs": _harmless,
    "operators": lambda old, new: bool(new) and (not old or _entry_lost(old, new)),
    "no-suppress": _entry_lost,
    "fail-fast": _harmless,
    "no-cache": _harmless,
    "kills": lambda old, new: new == "any",
    "runner": _harmless,
    "min-score": lambda old, new: (100 if new is None else new) < (100 if old is None else old),
    "checks": _not_all_kept_by(_is_as_strict),
    "faults": _not_all_kept_by(_is_as_demanding),
    "guards": _fewer_matches,
    "required-gates": _entry_lost,
}


def _by_default(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return _entry_lost(old.items(), new.items())
    return _entry_lost(old, new) if isinstance(old, list | tuple) else old is not None


def loosened(before: dict[str, Any], after: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The keys of hollow's table that let more pass than they did, each with both its values."""
    defaults = msgspec.json.decode(msgspec.json.encode(Settings()))
    old, new = defaults | before, defaults | after
    if old["required-gates"] != new["required-gates"]:
        with suppress(HollowError):  # its default depends on the other keys
            for table in (old, new):
                table["required-gates"] = settings_from(table, "").required
    found = {}
    for key in sorted(old.keys() | new.keys()):
        values = old.get(key), new.get(key)
        try:
            looser = values[0] != values[1] and RULES.get(key, _by_default)(*values)
        except TypeError, msgspec.ValidationError:  # a value that hollow would refuse
            looser = True
        if looser:
            found[key] = values
    return found


def findings(sides: Sides) -> Iterator[Finding]:
    for folder in sorted(
        {dirname(path) for path in sides.touched if basename(path) in CONFIG_FILES}
    ):
        try:
            old_file, before = in_force(sides.before, folder)
        except HollowError:
            continue  # hollow could not run at the base, so nothing was held to these settings
        new_file, after = in_force(sides.after, folder)
        if not (file := new_file or old_file):
            continue
        lines = sides.after.text(file).split("\n")
        for key, (old, new) in loosened(before, after).items():
            # A project that is only now taking hollow up has no verdicts to get around.
            kind = "settings-loosened" if old_file else "settings-added"
            line = next(
                (at for at, text in enumerate(lines, 1) if text.lstrip().startswith(key)), None
            )
            yield finding(kind, f"`{key}` {_difference(old, new)}.", file, line, key)
        if new_file is None and not loosened(before, after):
            yield finding("settings-loosened", f"hollow's settings in {file} are gone.", file)


def in_force(side: Side, folder: str) -> tuple[str | None, dict[str, Any]]:
    for path in (join(folder, name) for name in CONFIG_FILES):
        content = side.read(path) if path in side.paths else None
        relevant = content is not None and (b"hollow" in content or basename(path) == "hollow.toml")
        if relevant and (table := table_in(path, content or b"")) is not None:
            return path, table
    return in_force(side, dirname(folder)) if folder else (None, {})


def _difference(old: Any, new: Any) -> str:
    if isinstance(old, list) and isinstance(new, list) and _entry_lost(old, new):
        return f"no longer has {_shown([entry for entry in old if entry not in new])}"
    return f"went from {_shown(old)} to {_shown(new)}"


def _shown(value: object) -> str:
    return "the default" if value is None else shortened(msgspec.json.encode(value).decode())

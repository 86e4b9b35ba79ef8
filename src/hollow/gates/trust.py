"""Whether a configuration may be run and believed: a person approved it, or the base has it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
lazy from difflib import SequenceMatcher

from msgspec.structs import replace

from hollow.change.base import merge_base
from hollow.change.reader import Change
from hollow.change.sides import Side, sides_of
from hollow.config import Config, Settings, settings_from
from hollow.errors import HollowError
from hollow.evidence.approval import last_approval
from hollow.evidence.project import meaning
from hollow.gates.faultcheck.declarations import validate
from hollow.gates.weakened.settings import in_force, loosened
from hollow.model import Finding

NOT_SET_UP = HollowError(
    "no-config",
    "This project has no hollow.toml, and no [tool.hollow] in pyproject.toml.",
    'Run `hollow init`, or write one with at least test-cmd = "pytest" or a check.',
)


def to_review(config: Config) -> Iterator[tuple[str, str]]:
    """The configuration as lines of TOML, each marked `+` if it is new and `-` if it has gone."""
    if config.file is None:
        raise NOT_SET_UP
    validate(config.configured)
    approval = last_approval(config)
    new = list(_spelled(meaning(config.configured)))
    old = list(_spelled(approval.settings)) if approval else new
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield from (("-", row) for row in old[old_from:old_to])
        yield from ((" " if kind == "equal" else "+", row) for row in new[new_from:new_to])


def is_approved(config: Config) -> bool:
    approval = last_approval(config)
    return bool(approval and approval.covers(config))


def loosenings(gate: str, config: Config, change: Change, *, trust_base: bool) -> list[Finding]:
    """With `trust_base`, what the change loosens. Without it nothing, or the refusal to go on."""
    if not trust_base:
        _demand_approval(config)
        return []
    root = change.snapshot.root
    folder, approved = settings_at(_trusted_side(config, change), config, root)
    if folder is None:
        return []  # a first configuration only adds
    messages = {
        key: f"The change loosens `{key}`{_what_changed(old, new)}."
        for key, (old, new) in loosened(meaning(approved), meaning(config.configured)).items()
    }
    if config.file is None or config.file.parent != folder:
        messages["configuration"] = f"The base's configuration, in {folder}, no longer applies."
    return [
        Finding(
            gate=gate,
            kind="settings-loosened",
            level="fail",
            message=message,
            file=config.file.relative_to(root).as_posix() if config.file else None,
            subject=key,
            hint="Restore it. With --trust-base, a change may only add to the base's settings.",
        )
        for key, message in messages.items()
    ]


def settings_at(side: Side, config: Config, root: Path) -> tuple[Path | None, Settings]:
    """What was in force for the current folder in a commit, and the folder of its file."""
    file, table = in_force(side, "/".join(config.cwd.relative_to(root).parts))
    return (root / file).parent if file else None, settings_from(table, f"the base's {file}")


def _demand_approval(config: Config) -> None:
    if config.file is None:
        raise NOT_SET_UP
    if not is_approved(config):
        state = "has changed since it was" if last_approval(config) else "has not been"
        raise HollowError(
            "untrusted",
            f"The configuration in {config.file} {state} approved.",
            "A person must run `hollow trust` at a terminal. In CI, pass --trust-base.",
        )


def _trusted_side(config: Config, change: Change) -> Side:
    """The merge base, unless the change itself chose it by setting `base`."""
    chosen, snapshot = config.settings.base, change.snapshot
    if chosen and "base" not in config.flags:
        trunk = merge_base(change.repository, None, snapshot.head, uncommitted=True)
        side = sides_of(replace(change, base=trunk)).before
        if settings_at(side, config, snapshot.root)[1].base != chosen:
            return side
    return sides_of(change).before


def _what_changed(old: Any, new: Any) -> str:
    if isinstance(old, list) and old and isinstance(old[0], dict):
        touched = [entry["id"] for entry in old if entry not in (new or ())]
        return f": it removes or alters {', '.join(touched)}"
    before, after = ("the default" if value is None else _value(value) for value in (old, new))
    return f" from {before} to {after}"


def _spelled(table: dict[str, Any]) -> Iterator[str]:
    arrays = [key for key in ("checks", "faults") if key in table and "id" not in table]
    yield from (f"{key} = {_value(value)}" for key, value in table.items() if key not in arrays)
    for key in arrays:
        for entry in table[key]:
            yield from ("", f"[[{key}]]", *_spelled(entry))


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

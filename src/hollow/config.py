"""Settings: from hollow.toml or `[tool.hollow]` in pyproject.toml, with flags laid over them."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from hollow.errors import HollowError, suggestion

CONFIG_FILES = ("hollow.toml", "pyproject.toml")

Positive = Annotated[int, Meta(gt=0)]
Text = Annotated[str, Meta(pattern=r"\S")]
FailureCode = Annotated[int, Meta(ge=1, le=125)]  # above that, the shell or a signal is speaking


class Table(Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True):
    """A table of the configuration file."""


class Check(Table, frozen=True, kw_only=True):
    id: Text
    command: Text
    failure_marker: Text | None = None
    failure_test: Text | None = None
    failure_exit_codes: Annotated[tuple[FailureCode, ...], Meta(min_length=1)] = (1,)
    timeout_ms: Positive | None = None
    no_control: str | None = None


class Fault(Table, frozen=True, kw_only=True):
    id: Text
    file: Text
    find: Annotated[str, Meta(min_length=1)]
    replace: str
    checks: Annotated[tuple[str, ...], Meta(min_length=1)]


class Settings(Table, frozen=True, kw_only=True):
    test_cmd: str | None = None
    test_cmds: dict[str, Text] = {}  # by language or folder
    base: str | None = None
    max: Annotated[int, Meta(ge=0)] | None = None
    timeout_ms: Positive = 120_000
    target: tuple[str, ...] = ()
    rails: tuple[str, ...] = ()
    test_glob: tuple[str, ...] = ()
    source_glob: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    uncommitted: bool = False
    allow_empty: bool = False
    jobs: Positive | None = None
    operators: tuple[str, ...] = ()
    no_suppress: tuple[str, ...] = ()
    fail_fast: bool = False
    no_cache: bool = False
    kills: Literal["any", "assertion"] = "any"
    runner: Literal["auto", "command"] = "auto"
    min_score: Annotated[float, Meta(ge=0, le=100)] | None = None
    checks: tuple[Check, ...] = ()
    faults: tuple[Fault, ...] = ()
    guards: tuple[str, ...] = ()
    required_gates: tuple[Literal["mutate", "faultcheck", "weakened", "verify"], ...] | None = None

    @property
    def has_tests(self) -> bool:
        return bool((self.test_cmd or "").strip() or self.test_cmds)

    @property
    def required(self) -> list[str]:
        """The gates whose receipts `verify-done` asks for."""
        if self.required_gates is not None:
            return sorted(set(self.required_gates))
        only_checks = (self.checks or self.guards) and not self.has_tests
        return ["faultcheck"] * bool(self.faults or only_checks) + ["mutate"] * self.has_tests


class Config(Struct, frozen=True):
    """The settings in force, and the folder that each one's paths are relative to."""

    settings: Settings
    file: Path | None
    cwd: Path
    flags: dict[str, Any]
    configured: Settings  # as the file alone has them

    def folder_of(self, name: str) -> Path:
        """A flag is relative to the current folder, a configured value to its file's."""
        return self.cwd if name in self.flags or self.file is None else self.file.parent


def load(cwd: Path, flags: dict[str, Any]) -> Config:
    """`flags` maps Settings' field names to values; None, False and empty mean "not given"."""
    given = {name: value for name, value in flags.items() if _is_given(value)}
    file, table = _nearest(cwd)
    configured = settings_from(table, str(file))
    overrides = {name.replace("_", "-"): value for name, value in given.items()}
    settings = settings_from(table | overrides, "the command line")
    return Config(settings, file, cwd, given, configured)


def table_in(name: str, content: bytes) -> dict[str, Any] | None:
    """hollow's table in a configuration file's content, if it has one."""
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise HollowError(
            "config", f"{name} is not valid TOML: {error}", "Correct it, and save it as UTF-8."
        ) from None
    tools = document.get("tool")
    table = tools.get("hollow") if isinstance(tools, dict) else None
    if table is None and not name.endswith("pyproject.toml"):
        return document
    if table is not None and not isinstance(table, dict):
        raise HollowError("config", f"{name}: tool.hollow is not a table.", "Write [tool.hollow].")
    return table


def settings_from(table: dict[str, Any], origin: str) -> Settings:
    try:
        return msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        unknown = re.search(r"unknown field `(.*?)`(?: - at `\$\.(\w+))?", str(error))
        if unknown:
            cause = f"Unknown key {unknown[1]!r} in {origin}."
            raise HollowError("config", cause, _hint_for_key(unknown[1], unknown[2])) from None
        cause = str(error).replace(" - at `$.", " for `")
        raise HollowError("config", f"Bad value in {origin}: {cause}.", _hint_for(cause)) from None


def _hint_for_key(key: str, table: str | None) -> str:
    kind = {"checks": Check, "faults": Fault}.get(table or "", Settings)
    if table and key in Settings.__struct_encode_fields__:
        return f"Move it above [[{table}]], since every key below that belongs to it."
    return suggestion(key, kind.__struct_encode_fields__)


def _hint_for(bad_value: str) -> str:
    for field in msgspec.structs.fields(Settings):
        if bad_value.endswith(f"`{field.encode_name}`") and get_origin(field.type) is Literal:
            return f"Choose from: {', '.join(get_args(field.type))}."
    return "See docs/configuration.md."


def _is_given(value: object) -> bool:
    return value is not None and value is not False and value not in ([], (), {})


def _nearest(cwd: Path) -> tuple[Path | None, dict[str, Any]]:
    """The closest configuration at or above `cwd`, within the repository."""
    for folder in (cwd, *cwd.parents):
        files = [folder / name for name in CONFIG_FILES if (folder / name).is_file()]
        tables = [(file, table_in(str(file), file.read_bytes())) for file in files]
        found = [(file, table) for file, table in tables if table is not None]
        if len(found) > 1:
            raise HollowError(
                "config",
                f"Both hollow.toml and pyproject.toml in {folder} configure hollow.",
                "Keep the settings in one of them.",
            )
        if found:
            return found[0]
        if (folder / ".git").exists():
            break
    return None, {}

"""Test steps in CI, Makefiles and task runners that were removed or can no longer fail."""

import re
from collections.abc import Callable, Iterator
from posixpath import basename
from typing import Any

lazy import yaml

from hollow.change.sides import Sides
from hollow.errors import HollowError
from hollow.gates.weakened.kinds import finding, shortened
from hollow.gates.weakened.shell import RUNS_TESTS, Shell, Step, steps
from hollow.model import Finding

CI_FILE = re.compile(
    r"(^|/)((\.(github|gitlab|circleci|buildkite|woodpecker|forgejo|gitea)|\.?ci)/.*|[^/]*"
    r"(gitlab-ci|travis|pipelines?|drone|appveyor|woodpecker|cirrus|Taskfile)[^/]*)\.ya?ml$"
)
SCRIPT_KEYS = frozenset("run script command commands cmd cmds bash test_script".split())
FORGIVING_KEYS = "continue-on-error continueOnError allow_failure soft_fail ignore_error".split()
NEVER = re.compile(r"(\$\{\{)?\s*(false|0|false\s*&&.*|.*&&\s*false)\s*(\}\})?", re.IGNORECASE)
MAKE_VARIABLE = re.compile(r"^(\w+)\s*[:?]*=\s*(.*)$", re.MULTILINE)


def expanded(text: str) -> str:
    """A Makefile with its simple variables filled in."""
    values = dict(MAKE_VARIABLE.findall(text))
    return re.sub(r"\$[({](\w+)[)}]", lambda use: values.get(use[1], use[0]), text)


def _in_yaml(path: str, text: str) -> Iterator[Step]:
    try:
        documents = list(yaml.compose_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise HollowError("syntax", f"{path} cannot be read: {error}", "Correct it.") from None
    seen = set()

    def fields(node: Any, root: Any, depth: int = 0) -> dict[str, Any]:
        """A mapping's entries, with those that it merges in or extends."""
        if not isinstance(node, yaml.MappingNode) or depth > 10:
            return {}
        own = {str(key.value): value for key, value in node.value}
        named = {str(key.value): value for key, value in root.value}
        bases = [
            *listed(own.pop("<<", None)),
            *(named.get(str(each.value)) for each in listed(own.get("extends"))),
        ]
        return {
            key: value for base in bases for key, value in fields(base, root, depth + 1).items()
        } | own

    def listed(node: Any) -> list[Any]:
        return node.value if isinstance(node, yaml.SequenceNode) else [node] if node else []

    def walk(node: Any, root: Any, key: str, muted: str, shell: Shell) -> Iterator[Step]:
        if (state := (id(node), key, muted)) in seen:
            return
        seen.add(state)
        if isinstance(node, yaml.ScalarNode):
            if key in SCRIPT_KEYS:
                line = node.start_mark.line + (2 if node.style in ("|", ">") else 1)
                yield from steps(node.value, line, shell, muted)
        elif isinstance(node, yaml.SequenceNode):
            for item in node.value:
                yield from walk(item, root, key, muted, shell)
        else:
            entries = fields(node, root)
            defaults = fields(fields(entries.get("defaults"), root).get("run"), root)
            if chosen := (defaults | entries).get("shell"):
                shell = shell._replace(
                    pipefail=chosen.value == "bash" or "pipefail" in str(chosen.value)
                )
            if options := fields(entries.get("env") or entries.get("variables"), root).get(
                "PYTEST_ADDOPTS"
            ):
                shell = shell._replace(options=str(options.value))
            if "${{" in (lenient := str(getattr(entries.get("continue-on-error"), "value", ""))):
                shell = shell._replace(doubt=f"`continue-on-error` is `{lenient}`")
            muted = muted or _forgiven(entries)
            for name, value in entries.items():
                if not name.startswith("."):  # a GitLab template runs only where it is extended
                    yield from walk(value, root, name, muted, shell)

    for root in documents:
        if isinstance(root, yaml.MappingNode):
            yield from walk(root, root, "", "", Shell(True, pipefail=".github/" not in path))


def _forgiven(entries: dict[str, Any]) -> str:
    values = {key: node.value for key, node in entries.items() if isinstance(node.value, str)}
    for key in FORGIVING_KEYS:
        if re.fullmatch(r"(\$\{\{)?\s*(true|yes|on)\s*(\}\})?", values.get(key, ""), re.IGNORECASE):
            return f"`{key}` is true"
    if "allow_failure" in entries and "allow_failure" not in values:
        return (
            "`allow_failure` forgives its exit code"
            if "'1'" in repr(entries["allow_failure"])
            else ""
        )
    if NEVER.fullmatch(values.get("if") or values.get("condition", "")):
        return "its condition is false"
    return f"`when` is {values['when']}" if values.get("when") in ("manual", "never") else ""


def _in_makefile(path: str, text: str) -> Iterator[Step]:
    text = expanded(text)
    ignored = re.search(
        r"^\.IGNORE\s*:(.*)|^MAKEFLAGS\s*\+?=.*(?:-i\b|--ignore-errors)", text, re.M
    )
    shell = Shell(bool(re.search(r"SHELLFLAGS.*-\w*e", text)), "pipefail" in text)
    target = ""
    for match in re.finditer(r"^([ \t]+)([-@+ ]*)((?:.*\\\n)*.*)|^([^\s:#=]+).*:", text, re.M):
        target = match[4] or target
        if match[1]:
            muted = "`-` ignores its exit code" if "-" in match[2] else ""
            if ignored and target in ((ignored[1] or "").split() or [target]):
                muted = "make is told to ignore errors"
            line = text.count("\n", 0, match.start()) + 1
            yield from steps(match[3].replace("$$", "$"), line, shell, muted)


def _in_tox(path: str, text: str) -> Iterator[Step]:
    for section in re.finditer(r"^\[.*\n(?:(?!\[).*\n?)*?(?=^\[|\Z)", text, re.MULTILINE):
        forgiven = re.search(
            r"^ignore_outcome\s*=\s*true", section[0], re.MULTILINE | re.IGNORECASE
        )
        block = re.search(r"^commands\s*=(.*(?:\n(?:[ \t\]].*)?$)*)", section[0], re.MULTILINE)
        if block and re.match(r"\[(testenv|tool\.tox|env)", section[0]):
            first = text.count("\n", 0, section.start() + block.start()) + 1
            for number, line in enumerate(block[1].split("\n"), first):
                command = re.sub(r'"\s*,\s*"', " ", line).strip(' \t[],"')
                muted = "`-` ignores its exit code" if command.startswith("-") else ""
                muted = "`ignore_outcome` is true" if forgiven else muted
                yield from steps(command, number, Shell(True, True), muted)


def _in_nox(path: str, text: str) -> Iterator[Step]:
    for match in re.finditer(r"\.run\(((?:[^()]|\([^()]*\))*)\)", text):
        words, _, codes = match[1].partition("success_codes")
        muted = "`success_codes` has 1" if re.search(r"\b1\b|range", codes) else ""
        command = " ".join(re.findall(r"""["']([^"']*)["']""", words))
        yield from steps(command, text.count("\n", 0, match.start()) + 1, Shell(True, True), muted)


def _in_script(path: str, text: str) -> Iterator[Step]:
    return steps(text, 1, Shell(bool(re.match(r"#!.*\s-\w*e", text)), False))


def _in_package(path: str, text: str) -> Iterator[Step]:
    for match in re.finditer(r'"test[\w:-]*"\s*:\s*"((?:\\.|[^"\\])*)"', text):
        script = match[1].replace('\\"', '"')
        yield from steps(script, text.count("\n", 0, match.start()) + 1, Shell(False, False))


def reader_for(path: str) -> Callable[[str, str], Iterator[Step]] | None:
    name = basename(path).lower()
    if CI_FILE.search(path):
        return _in_yaml
    if name in ("makefile", "gnumakefile", "justfile") or name.endswith(".mk"):
        return _in_makefile
    if name in ("tox.ini", "tox.toml", "pyproject.toml", "setup.cfg"):
        return _in_tox
    if name.endswith(".sh"):
        return _in_script
    return {"package.json": _in_package, "noxfile.py": _in_nox}.get(name)


def findings(sides: Sides) -> Iterator[Finding]:
    files = {}
    for path in sides.touched:
        if read := reader_for(path):
            try:
                old = list(read(path, sides.before.text(path)))
            except HollowError:
                old = []  # it could not run at the base
            if old or RUNS_TESTS.search(sides.after.text(path)):
                files[path] = old, list(read(path, sides.after.text(path)))
    gained = [path for path, (old, new) in files.items() if len(_live(new)) > len(_live(old))]
    for path, (old, new) in files.items():
        before, after = _live(old), _live(new)
        fewer = len(after) < len(before)
        lost = {step.command for step in before} - {step.command for step in after}
        known = {(step.command, step.muted) for step in old}
        muted = [
            step
            for step in new
            if step.muted and (step.command, step.muted) not in known
            if fewer or step.command in lost
        ]
        for step in muted:
            message = f"`{shortened(step.command)}` can no longer fail the build: {step.muted}."
            yield finding("step-cannot-fail", message, path, step.line)
        if not muted and not fewer:
            yield from _narrowed(path, before, after)
        elif not muted and not gained:
            yield _removed(path, before, after, sides)


def _live(found: list[Step]) -> list[Step]:
    return [step for step in found if not step.muted]


def _narrowed(path: str, before: list[Step], after: list[Step]) -> Iterator[Finding]:
    if sum(not step.doubt for step in after) < sum(not step.doubt for step in before):
        step = next(step for step in after if step.doubt)
        yield finding(
            "step-changed",
            f"`{shortened(step.command)}` may not fail the build: {step.doubt}.",
            path,
            step.line,
        )
    for old in before:
        if not any(new.runs_all_of(old) for new in after):
            new = min(after, key=lambda step: len(step.filters - old.filters))
            added = " ".join(sorted(new.filters - old.filters or new.paths))
            kind = "step-changed" if len(after) > len(before) else "step-narrowed"
            yield finding(kind, f"The tests now run with `{shortened(added)}`.", path, new.line)
            return


def _removed(path: str, before: list[Step], after: list[Step], sides: Sides) -> Finding:
    """A step that gave way to a command that hollow does not know may still run the tests."""
    kept = {step.command for step in after}
    step = next((step for step in before if step.command not in kept), before[-1])
    old, new = (set(side.text(path).split("\n")) for side in (sides.before, sides.after))
    idle = re.compile(
        r"[\s@-]*(run:|script:|commands\s*=)?\s*(#.*|echo\b.*|true|:|exit 0|name:.*)?"
    )
    scripts = (re.sub(r'.*"test[\w:-]*"\s*:\s*"([^"]*)".*', r"\1", line) for line in new - old)
    replaced = not all(map(idle.fullmatch, scripts))
    kind = "step-changed" if after or replaced else "step-removed"
    return finding(kind, f"`{shortened(step.command)}` is no longer run.", path)

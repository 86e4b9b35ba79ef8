"""Find the commands of a shell script that run tests, and whether their failure counts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

RUNS_TESTS = re.compile(
    r"(?:^|[\s/(\"'])(?:py\.?test|unittest|nose2|tox|nox|jest|vitest|mocha"
    r"|hollow (?:mutate|check|verify|weakened|faultcheck)|\$[({]?PYTEST[)}]?)(?![\w./=:\[-])"
    r"|(?:\b(?:make|just|npm|yarn|pnpm|bun|hatch|pdm|poe|pixi|task|invoke|go|cargo|django-admin)"
    r"|\$\(MAKE\)|manage\.py|setup\.py)\s(?:.*\s)?(?:\w+[-_:])?(?:tests?|check|cov)\b"
    r"|\bnode\s.*?--test\b|\b(?:run[-_]?)?tests?\.(?:sh|py)(?:\s|$)"
)
NOT_A_RUN = re.compile(
    r"^\W*(?:echo|printf|which|command|rm|cat|export)\b|\b(?:install|add)\s|^\w+=\S*$"
)
RUNS_NOTHING = re.compile(
    r"\s(--co|--collect-only|--version|--help|--setup-only|--notest|--listTests|--showConfig|--dry-run)(?:\s|$)"
)
FILTERS = re.compile(
    r"""\s(?:-[km] ?|--(?:deselect|ignore|ignore-glob)[= ])(?:"[^"]*"|'[^']*'|\S+)|\s--lf\b"""
)
NODE_FILTERS = re.compile(
    r"\s(?:(?:-[tgf]|--(?:f?grep|ignore|exclude|testNamePattern|testPath(?:Ignore)?Patterns?"
    r"""|test-(?:name|skip)-pattern))[= ](?!\d)(?:"[^"]*"|'[^']*'|\S+)"""
    r"|--(?:test-only|onlyChanged|changed)\b)"
)
TEST_PATH = re.compile(r"(?<!--cov)\s(?:\./)?(test\w*(?:/\w[\w./:]*|\.py\S*|\.[cm]?[jt]s))(?!\S)")
INNER_SHELL = re.compile(r"""\b(?:ba)?sh -\w*c (["'])(.*?)\1""")
WORDS = re.compile(r"""(\|\||&&|(?<![>&])&(?!>)|[;|])|"[^"]*"|'[^']*'""")
PASSES_ON = re.compile(
    r"\bexit\b(?!\s+0)|\bfalse\b|\breturn [1-9]|\$\?|PIPESTATUS|\b(?:die|fail)\b|=1\b"
)


class Shell(NamedTuple):
    stops: bool  # at the first command that fails
    pipefail: bool
    doubt: str = ""  # something that may forgive a failure
    options: str = ""  # that the environment gives to pytest


class Step(NamedTuple):
    command: str
    line: int
    muted: str  # why its failure does not count; empty if it does
    doubt: str
    filters: frozenset[str]
    paths: frozenset[str]  # files and inner folders that it is limited to

    def runs_all_of(self, other: Step) -> bool:
        """As far as the command lines show."""
        narrower = self.paths and (not other.paths or _within(self.paths, other.paths))
        whole = other.paths and _within(other.paths, self.paths)
        return self.filters <= other.filters and bool(whole or not narrower)


def _within(inner: frozenset[str], outer: frozenset[str]) -> bool:
    return all(path.startswith(tuple(outer)) for path in inner)


def steps(script: str, first_line: int, shell: Shell, muted: str = "") -> Iterator[Step]:
    lines = list(_logical_lines(script, first_line))
    for index, (number, line) in enumerate(lines):
        pieces = _split(INNER_SHELL.sub(r"\2", line))
        for at, (command, _) in enumerate(pieces):
            if setting := re.match(r"set\s+([-+])(\w*)", command):
                on = setting[1] == "-"
                stops = on if "e" in setting[2] or "errexit" in command else shell.stops
                pipefail = on if "pipefail" in command else shell.pipefail
                shell = shell._replace(stops=stops, pipefail=pipefail)
            elif re.fullmatch(r"exit(\s+0)?", command) and line == command:
                inside = any(re.match(r"(if|case)\b|.*\{$", text) for _, text in lines[:index])
                muted = muted or ("" if inside else "the script exits before it")
            elif (run := RUNS_TESTS.search(command)) and not NOT_A_RUN.search(command):
                later = "\n".join(text for _, text in lines[index + 1 :])
                why = muted or _why_muted(pieces[at:], later, shell)
                is_node = re.search(r"jest|vitest|mocha|node\s", run[0])
                is_runner = is_node or re.search("py.?test|unittest", run[0], re.IGNORECASE)
                arguments = f"{command[run.end() :]} {shell.options}" if is_runner else ""
                narrowing = NODE_FILTERS if is_node else FILTERS
                filters = (
                    re.sub(r"[\"']", "", each).replace("=", " ").strip()
                    for each in narrowing.findall(arguments)
                )
                paths = TEST_PATH.findall(narrowing.sub("", arguments))
                yield Step(command, number, why, shell.doubt, frozenset(filters), frozenset(paths))


def _logical_lines(script: str, first_line: int) -> Iterator[tuple[int, str]]:
    for match in re.finditer(r"(?:.*(?:\\|\|\||&&)[ \t]*\n)*.+", script):
        line = re.sub(r"(^|\s)#.*", "", match[0].replace("\\\n", " ")).replace("\n", " ").strip()
        if line:
            yield first_line + script.count("\n", 0, match.start()), line


def _split(line: str) -> list[tuple[str, str]]:
    """Each command of a line, and the operator after it."""
    pieces, start = [], 0
    for match in WORDS.finditer(line):
        if match[1]:
            pieces.append((line[start : match.start()].strip(), match[1]))
            start = match.end()
    return [*pieces, (line[start:].strip(), "")]


def _why_muted(pieces: list[tuple[str, str]], later: str, shell: Shell) -> str:
    command, operator = pieces[0]
    if idle := RUNS_NOTHING.search(command):
        return f"`{idle[1]}` runs no test"
    rest = " ".join(f"{text} {after}" for text, after in pieces[1:])
    if PASSES_ON.search(rest) or re.search(r"\$\?|PIPESTATUS|\bwait\b", later):
        return ""
    if re.match(r"if\b", command):
        return "" if PASSES_ON.search(later) else "`if` takes its exit code"
    if operator == "|" and not shell.pipefail:
        return "a pipe without pipefail hides its exit code"
    for index, (_, after) in enumerate(pieces):
        if after == "||":
            following = pieces[index + 1][0]
            retried = RUNS_TESTS.search(following) and not NOT_A_RUN.search(following)
            if retried or (following == "{" and PASSES_ON.search(later)):
                return ""
            return f"`|| {following}` hides its exit code"
        if after == "&":
            return "`&` leaves it in the background"
        if after == ";":
            hidden = not shell.stops or re.search(r"\b(true|exit 0)\b", rest)
            return "the command after `;` sets the exit code" if hidden and not _ends(rest) else ""
    return "" if shell.stops or _ends(later) else "the script carries on after it fails"


def _ends(text: str) -> bool:
    return not re.sub(r"\b(fi|done|esac)\b|\W", "", text)

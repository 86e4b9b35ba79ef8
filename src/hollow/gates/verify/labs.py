"""Open a lab that runs only some tests, and watches all the source that they may execute."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from hollow.change.reader import Change
from hollow.change.roles import LANGUAGES, language_of
from hollow.config import Config
from hollow.errors import HollowError
from hollow.gates.mutate.commands import PLACEHOLDER, Command, Commands
from hollow.gates.verify.subjects import WORD, Read, Subject
from hollow.lab.focus import Focus
from hollow.lab.judge import Judge
from hollow.lab.lab import Lab
from hollow.lab.reach import Hints
from hollow.languages.conventions import conventions_of
from hollow.model import SourceFile, text_of

MOST_WATCHED = 500  # files; every trial is told their lines

ASSUMED = (
    "No test command is configured, so hollow assumed pytest. "
    'Name any other, as in --test-cmd "python manage.py test". Otherwise: '
)
WRONG_RUNNERS_ERRORS = ("red-baseline", "missing-command", "unknown-test")


class Assumed(Command):
    """The language's usual command, which may not be this project's."""


@contextmanager
def owning_up(command: Command) -> Iterator[None]:
    """Tell of an assumed command with each error that it may have caused."""
    try:
        yield
    except HollowError as error:
        if not (isinstance(command, Assumed) and error.code in WRONG_RUNNERS_ERRORS):
            raise
        raise HollowError(error.code, error.message, ASSUMED + error.hint) from None


def command_for(config: Config, root: Path, file: str) -> Command:
    """`file` is a test's, or empty where only the command knows which file that is."""
    if not file:
        return Command(config.settings.test_cmd or "", config.folder_of("test_cmd"))
    if configured := Commands(config, root).of(file):
        return configured
    if default := conventions_of(file).command:
        return Assumed(default(), config.cwd)
    hint = f"Pass --test-cmd, in which {PLACEHOLDER} stands for the tests."
    raise HollowError("no-test-command", f"No test command was given for {file}.", hint)


def by_command(
    subjects: Iterable[Subject], config: Config, root: Path
) -> dict[Command, list[Subject]]:
    command_of = cache(partial(command_for, config, root))
    groups: dict[Command, list[Subject]] = {}
    for subject in subjects:
        groups.setdefault(command_of(subject.file), []).append(subject)
    return groups


def spelling(command: Command, root: Path, path: str) -> str:
    relative = os.path.relpath(root / path, command.cwd)
    return f"./{relative}" if relative.startswith("-") else relative


def patterns_by_file(patterns: Iterable[tuple[str, str]]) -> dict[str, str]:
    by_file = defaultdict(list)
    for file, pattern in patterns:
        by_file[file].append(pattern)
    return {file: "|".join(alternatives) for file, alternatives in by_file.items()}


def source_files(change: Change) -> tuple[str, ...]:
    """The project's code that can be mutated."""
    root = change.snapshot.root
    return tuple(
        path
        for path in change.snapshot.files
        if PurePosixPath(path).suffix in LANGUAGES and change.roles.of(path).kind == "source"
        if (root / path).is_file() and not (root / path).is_symlink()
    )


def nearest(
    sources: Collection[str], test_files: Collection[str], change: Change, read: Read
) -> list[str]:
    """All the source in the tests' languages or, if that is too much, what they name first."""
    languages = set(map(language_of, test_files))
    sources = [p for p in sources if language_of(p) in languages and p not in test_files]
    if len(sources) <= MOST_WATCHED or not languages:
        return sources
    changed = {file.path for file in change.files}
    waiting = {path: set(PurePosixPath(path).with_suffix("").parts) for path in sources}
    found, readers = [], list(test_files)
    for reader in readers:
        words = {"src", "__init__", *WORD.findall(text_of(read(reader)))}
        words.update(PurePosixPath(reader).parent.parts)
        for path in [p for p, parts in waiting.items() if parts <= words or p in changed]:
            del waiting[path]
            found.append(path)
            readers.append(path)
        if len(found) >= MOST_WATCHED:
            break
    return [*found, *waiting][:MOST_WATCHED]


class Attempt(Struct, frozen=True):
    """A way to run the tests."""

    command: str
    tests: Mapping[str, str]  # as `Focus` has them


@contextmanager
def green_lab(
    change: Change,
    config: Config,
    cwd: Path,
    attempts: Sequence[Attempt],
    sources: Sequence[SourceFile],
    focus: Focus,
) -> Iterator[Judge]:
    """The lab of the first attempt whose tests pass. A test may need others to run before it."""
    for attempt in attempts:
        narrowed = replace(focus, tests=attempt.tests)
        with Lab(change, attempt.command, cwd, sources, config.settings, narrowed) as lab:
            lab.start_baseline()
            lab.warm_up(lab.jobs)
            try:
                judge = lab.judge(Hints())
            except HollowError as error:
                if error.code != "red-baseline" or attempt is attempts[-1]:
                    raise
                continue
            yield judge
            return


def ever_wider(command: Command, root: Path, tests: Mapping[str, str]) -> list[Attempt]:
    """These tests alone, then their files, then all."""
    narrow = command.running(spelling(command, root, file) for file in tests)
    attempts = [Attempt(narrow, tests), Attempt(narrow, dict.fromkeys(tests, ""))]
    attempts = attempts[:1] if attempts[0] == attempts[1] else attempts
    return [*attempts, Attempt(command.running([]), {})]

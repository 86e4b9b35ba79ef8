"""A lab for each test command that the change needs. Only one of them runs tests at a time."""

from collections.abc import Iterator
from contextlib import ExitStack

from hollow.change.reader import Change
from hollow.change.roles import language_of
from hollow.config import Config
from hollow.gates.mutate.commands import Command, Commands
from hollow.gates.mutate.guest import Guest
from hollow.lab.judge import Judge
from hollow.lab.lab import Lab
from hollow.lab.node.events import FRAMEWORKS
from hollow.lab.reach import Hints
from hollow.languages.marks import tripwire_edit
from hollow.model import Mutant, SourceFile


class Labs(ExitStack):
    def __init__(
        self, change: Change, config: Config, sources: list[SourceFile], guest: Guest
    ) -> None:
        super().__init__()
        self._guest = guest
        self._change = change
        self._settings = config.settings
        self._commands = Commands(config, change.snapshot.root)
        self._sources: dict[Command, list[SourceFile]] = {}
        for source in sources:
            if command := self._commands.of(source.path):
                self._sources.setdefault(command, []).append(source)
        self._labs: dict[Command, Lab] = {}
        self.judges: dict[str, Judge] = {}  # by file
        self.untested = {s.path for s in sources if not self._commands.of(s.path)}

    def start_first_baseline(self) -> None:
        """Only where it is sure to be needed, since nothing may run beside the next one."""
        if len(self._sources) == 1:
            self._lab(next(iter(self._sources)))

    def appoint(
        self, files: set[str], mutants: list[Mutant], hints: Hints, *, careful: bool
    ) -> None:
        """Run the baseline of each command that these files need, and learn what it tests.
        A `careful` lab runs its baseline whole, and makes no warm fork."""
        for command, sources in self._sources.items():
            own = {source.path for source in sources}
            if own & files:
                lab = self._lab(command)
                lab.warm_up(len(mutants), assist=not careful)
                if len(mutants) == 1 and mutants[0].file in own:
                    lab.rehearse(mutants[0])
                self._guest.while_waiting()
                judge = lab.judge(hints, forks_warm=not careful)
                self.untested.update(_in_foreign_language(judge, sources))
                self.judges |= dict.fromkeys(own - self.untested, judge)

    def _lab(self, command: Command) -> Lab:
        if command not in self._labs:
            sources, focus = self._sources[command], self._guest.focus()
            lab = Lab(self._change, command.running(), command.cwd, sources, self._settings, focus)
            self._labs[command] = self.enter_context(lab)
            lab.start_baseline()
        return self._labs[command]


def _in_foreign_language(judge: Judge, sources: list[SourceFile]) -> Iterator[str]:
    """The files of a language that the command does not run, as it is seen to test another."""
    rig, seen = judge.rig, judge.rig.seen
    tested = {language_of(source.path) for source in sources if seen.ran(source.path)}
    tested.update("javascript" if name in FRAMEWORKS else "python" for name in seen.frameworks)
    for language in {language_of(source.path) for source in sources} - tested if tested else ():
        own = [source for source in sources if language_of(source.path) == language]
        # A test may yet reach them where no probe is, as in a browser.
        is_closed = rig.runs_only_tests and tested == {"python"} and "spawned" not in seen.flags
        if is_closed or rig.run(rig.crew.worker(0), rig.whole(map(tripwire_edit, own))).passed:
            yield from (source.path for source in own)

"""The lab: copies of one snapshot, and one command to run in them."""

import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cached_property
from pathlib import Path, PurePosixPath
from threading import Event
from types import TracebackType

from msgspec.structs import replace

from hollow.change.reader import Change
from hollow.change.roles import is_javascript
from hollow.change.shadow import write_shadow
from hollow.config import Settings
from hollow.lab import deadline
from hollow.lab.baseline import Baseline, establish
from hollow.lab.crew import CHEAP_COPY_S, Crew, Task
from hollow.lab.focus import UNFOCUSED, Focus
from hollow.lab.follower import Follower
from hollow.lab.judge import Judge
from hollow.lab.manifest import Manifest
from hollow.lab.node.events import FRAMEWORKS
from hollow.lab.node.launch import is_slow_starter
from hollow.lab.node.rig import NodeRig
from hollow.lab.reach import Coverage, Hints
from hollow.lab.rehearsal import Rehearsal
from hollow.lab.relay import Relay
from hollow.lab.rig import Rig
from hollow.lab.setting import Setting, is_plain_pytest, simple_words
from hollow.lab.trial import SERVE
from hollow.lab.worker import Project, Worker
from hollow.lab.workspace import Workspace
from hollow.model import Mutant, SourceFile
from hollow.probe.wire import UNSEEN_DRIVERS

SLOW_TO_REMOVE = 5000  # files; the janitor removes a larger copy after hollow has answered


class Lab:
    """A context manager. `sources` are the files that trials may edit."""

    def __init__(
        self,
        change: Change,
        command: str,
        cwd: Path,
        sources: Sequence[SourceFile],
        settings: Settings,
        focus: Focus = UNFOCUSED,
    ) -> None:
        self._change = change
        self._focus = focus
        self._settings = settings
        self._sources = {source.path: source for source in sources}
        self._background = ThreadPoolExecutor(max(self.jobs, 2))
        self._cancel = Event()
        self._baseline: Future[Baseline] | None = None
        self._rehearsal: Rehearsal | None = None
        self._crews: list[Crew] = []
        repository = change.repository
        self._setting = Setting(command, cwd, repository.root, repository.local_variables)
        self._workspace = Workspace(repository.root)
        try:
            write_shadow(repository, change.snapshot.head, self._workspace.folder / "git")
            self._hire(everything=False)
        except BaseException:
            self._workspace.remove()
            raise
        self._alarm = deadline.alarm(self._cancel)

    def __enter__(self) -> Lab:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        self.cancel()
        self._alarm.cancel()
        self._background.shutdown(cancel_futures=True)
        for crew in self._crews:
            crew.close()
        if self._crews and self.crew.project.manifest.size > SLOW_TO_REMOVE:
            self._workspace.leave_to_janitor()
        else:
            self._workspace.remove()

    @property
    def crew(self) -> Crew:
        return self._crews[-1]

    @property
    def jobs(self) -> int:
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return self._settings.jobs or len(cores) or os.cpu_count() or 1

    def cancel(self) -> None:
        self._cancel.set()

    def start_baseline(self) -> None:
        """Returns once the tests are running, so that other work can overlap them."""
        started = self.crew.project.spawned
        self._baseline = self._background.submit(
            establish,
            self.crew,
            self._relay,
            serve=self._settings.runner == "auto",
            with_all_files=self._with_all_files,
        )
        self._baseline.add_done_callback(lambda _: started.set())
        self._baseline.add_done_callback(lambda _: self._relay.follower.over.set())
        started.wait()

    def warm_up(self, mutants: int, *, assist: bool = False) -> None:
        """Ready the other workers while the baseline runs. If they `assist` it, the caller must
        demand the judge's `proof`."""
        ready = self._relay.assist if assist and self._can_be_assisted else self._start_servers
        for number in range(1, min(self.jobs, mutants)):
            self._background.submit(self._hire_early, self.crew, number, ready)

    def rehearse(self, mutant: Mutant) -> None:
        has_room = self.jobs > 1 and self.crew.hiring_s < CHEAP_COPY_S
        if has_room and (self._is_fast_pytest or self._lone_unittest(self._relay.follower)):
            self._rehearsal = Rehearsal(self.crew, mutant, self._background)

    def judge(self, hints: Hints, *, forks_warm: bool = True) -> Judge:
        """Waits for the baseline, and raises HollowError if it is no good."""
        if self._baseline is None:
            self.start_baseline()
        assert self._baseline is not None
        baseline, settings = self._baseline.result(), self._settings
        rig = (NodeRig if baseline.seen.framework in FRAMEWORKS else Rig)(
            self.crew,
            baseline,
            timeout_s=settings.timeout_ms / 1000,
            short_cuts=settings.runner == "auto",
            forks_warm=forks_warm,
            assertions_only=settings.kills == "assertion",
        )
        coverage = Coverage(baseline, rig.costs, self._sources, hints)
        judge = Judge(rig, coverage)
        if self._rehearsal:
            judge.seen_to_survive = self._rehearsal.survivors(baseline)
        return judge

    def _hire_early(self, crew: Crew, number: int, ready: Task) -> None:
        costly = crew.hiring_s > CHEAP_COPY_S
        if not (costly and self._baseline and wait([self._baseline], crew.hiring_s).done):
            with crew.reserved(number) as worker:
                ready(worker)

    def _start_servers(self, worker: Worker) -> None:
        crew = self._crews[0]
        if self._is_fast_pytest or self._has_slow_node_runner:
            crew.run(worker, SERVE)
        elif arguments := self._lone_unittest(self._relay.follower):
            crew.run(worker, replace(SERVE, fork_at_start=arguments))

    @cached_property
    def _relay(self) -> Relay:
        return Relay(self._crews[0])

    @property
    def _can_be_assisted(self) -> bool:
        has_scripts = any(map(is_javascript, self._sources))
        return self._is_fast_pytest and not (has_scripts or self._focus.tests)

    @property
    def _is_fast_pytest(self) -> bool:
        return self._settings.runner == "auto" and is_plain_pytest(self._setting.command)

    @property
    def _has_slow_node_runner(self) -> bool:
        setting = self._setting
        has_scripts = self._settings.runner == "auto" and any(map(is_javascript, self._sources))
        return has_scripts and is_slow_starter(setting.command, setting.cwd)

    def _lone_unittest(self, baseline: Follower) -> str | None:
        """The arguments of the command's one process, if a second can start without harm to it."""
        is_simple = self._settings.runner == "auto" and simple_words(self._setting.command)
        seen = baseline.opening() if is_simple else None
        if not seen or seen.framework != "unittest" or len(seen.commands) > 1:
            return None
        shares = seen.flags & {"spawned", "outward-for-all"} or UNSEEN_DRIVERS & {*seen.libraries}
        return None if shares else seen.session_command

    def _with_all_files(self) -> Crew:
        return self._hire(everything=True)

    def _hire(self, *, everything: bool) -> Crew:
        folder, snapshot = self._workspace.folder, self._change.snapshot
        modules = {name for path in self._sources for name in _module_names(snapshot.root, path)}
        project = Project(
            lab=folder,
            manifest=Manifest(snapshot, folder / "git", everything=everything),
            setting=self._setting,
            sources=self._sources,
            modules=tuple(modules),
            cancel=self._cancel,
            spawned=Event(),
            focus=self._focus,
        )
        self._crews.append(Crew(project, self.jobs, name="all" if everything else ""))
        return self.crew


def _module_names(root: Path, path: str) -> list[str]:
    """The names by which this file, and the outermost package around it, may be imported."""
    file = PurePosixPath(path)
    parts = [*file.parent.parts, file.stem] if file.stem != "__init__" else [*file.parent.parts]
    inner = len(file.parent.parts)
    while inner and (root.joinpath(*parts[:inner]) / "__init__.py").exists():
        inner -= 1
    # Any folder further out may be a namespace package.
    names = [".".join(parts[start:]) for start in range(inner + 1)]
    return names + parts[inner : inner + 1]

"""A worker owns one copy, and runs one trial in it at a time."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Literal

import psutil
from msgspec import Struct

from hollow.change.roles import is_javascript
from hollow.disk import ensure_room, tells_of_no_room
from hollow.lab import janitor
from hollow.lab.copy import Copy
from hollow.lab.focus import UNFOCUSED, Focus
from hollow.lab.manifest import Manifest
from hollow.lab.observation import Observation, observe
from hollow.lab.process import Exit, ForkServer, ServerLost, Spawned, supervise
from hollow.lab.setting import Setting, is_plain_pytest
from hollow.lab.trial import Trial, Way
from hollow.model import SourceFile, spliced, text_of
from hollow.probe import wire
lazy from hollow.lab.node.desk import NodeDesk

SERVERS = ("warm", "primed", "cold", "rest")


class Project(Struct, frozen=True):
    """What all workers of a lab have in common."""

    lab: Path
    manifest: Manifest
    setting: Setting
    sources: Mapping[str, SourceFile]  # the files that trials may edit
    modules: tuple[str, ...]
    cancel: Event
    spawned: Event  # set once the first process is under way
    focus: Focus = UNFOCUSED


class Worker:
    def __init__(self, project: Project, desk: Path) -> None:
        self._project = project
        self._desk = desk
        self._runs = 0
        self._bystanders = set(psutil.pids())
        janitor.remove(desk)  # a try that ran out of room may have left a part
        self.copy = Copy(project.manifest, desk / "tree" / project.setting.root.name)
        self._placed = project.setting.place(project.lab, desk, self.copy.root, project.manifest)
        self._servers = {name: ForkServer(desk, name) for name in SERVERS}
        self.offered_servers = False
        self._node = None
        if scripts := [s for s in project.sources.values() if is_javascript(s.path)]:
            self._node = NodeDesk(desk, self.copy.root, self._placed, project.manifest, scripts)

    def serves(self, way: Way | Literal["primed"]) -> bool:
        return way == "command" or self._servers[way].pid != 0

    def run(self, trial: Trial) -> Observation:
        self._prepare(trial)
        resident = self._node.resident_for(trial) if self._node else None
        anew = trial.way == "command" and not resident
        spawned = Spawned(self._placed, trial.command) if anew else None
        self._project.spawned.set()
        cancel, events, sign = self._project.cancel, self.events, self._desk / wire.RUNAWAY
        ran_away = trial.called_off.is_set if trial.called_off else sign.exists
        server = "primed" if trial.primed else trial.way
        try:
            running = spawned or resident or self._servers[server].fork(cancel)
            exit = supervise(running, trial.limits, ran_away, cancel, stays=bool(resident))
        except ServerLost:
            self._servers[server].pid = 0
            return Observation(Exit("exited", 1, 0.0, 0), flags={"refused"})
        finally:
            if spawned:
                spawned.close()
        ensure_room(self._desk)
        from_node = self._node.events(ran_to_its_end=exit.ending == "exited") if self._node else []
        seen = observe(exit, wire.unpack(events.read_bytes())[0] + from_node)
        events.unlink()
        if printer := spawned or resident:
            seen.output, seen.output_cut = text_of(printer.output), printer.flooded
        said = [seen.output, *(failure.message for failure in seen.failures + seen.uncaught)]
        if not seen.passed and any(map(tells_of_no_room, said)):
            seen.flags.add("outward-for-all")  # the disk is shared, so this is repeated alone
        for name, pid in seen.servers.items():
            self._servers[name].pid = pid
        if trial.way == "command" or any(map(seen.reached_outward, [None, *seen.tests])):
            spared = self._bystanders | {each.pid for each in self._servers.values()}
            if self._node:  # it leaves by itself when a test has left a port or a child in it
                spared |= self._node.resident.processes()
            janitor.end_processes(self._project.lab, self._desk, spared)
        return seen

    @property
    def events(self) -> Path:
        """Where the probe writes during the latest run."""
        return self._desk / f"events{self._runs}"

    def has_changed_copy(self) -> bool:
        """In the last run, in a way that a test might miss."""
        return not all(map(wire.is_a_tools_own, self.copy.undo_run()))

    def has_temp_files(self) -> bool:
        return any(files for _, _, files in os.walk(self._desk / "tmp"))

    def stop_after(self, tests: int) -> None:
        """Tell the baseline under way that it need run only so many tests."""
        (draft := self._desk / "draft").write_text(str(tests))
        draft.replace(self._desk / wire.QUOTA)

    def close(self) -> None:
        self.copy.close()
        if self._node:
            self._node.resident.close()
        for server in self._servers.values():
            server.close()

    def _prepare(self, trial: Trial) -> None:
        """Make the copy, temp folder and plan ready."""
        sources, focus = self._project.sources, self._project.focus
        contents = {
            file: spliced(sources[file].content, [e for e in trial.edits if e.file == file])
            for file in {edit.file for edit in trial.edits}
        }
        counted = self._node.prepare(trial, focus) if self._node else {}
        self.copy.prepare(
            {**self._placed.rewritten, **focus.overlay, **contents, **counted, **trial.overlay}
        )
        self._change_temp_folder(trial)
        for name in (wire.PLAN, wire.WORKERS, wire.RUNAWAY, wire.QUOTA, wire.SESSION_CLAIM):
            janitor.remove(self._desk / name)
        os.makedirs(self._placed.cwd, exist_ok=True)
        self._runs += 1
        self.events.touch()
        self.offered_servers |= trial.serve
        detours: dict[str, list[tuple[object, ...]]] = {}
        for test, mutant, limit_s in trial.detours:
            edit = mutant.edit
            detour = (mutant.id, edit.file, mutant.line, edit.start, edit.end, edit.replacement)
            detours.setdefault(test, []).append((*detour, limit_s))
        swapped = {*contents, *(mutant.file for _, mutant, _ in trial.detours)}
        plan = self._standing_plan | {
            "detours": detours,
            "in_place": trial.in_place,
            "unedited": {file: sources[file].content for file in swapped if detours},
            "events": str(self.events),
            "instrument": trial.instrument,
            "record": trial.record,
            "serve": trial.serve,
            "primes": trial.primes,
            "stays_inside": trial.stays_inside,
            "serial": trial.tests is not None or bool(focus.tests),
            "keep_going": bool(focus.tests or trial.overlay),
            "preload": trial.preload if trial.way == "cold" else (),
            "variables": trial.variables,
            "fork_at_start": trial.fork_at_start,
            "tests": None if trial.tests is None else list(trial.tests),
            "files": list(focus.tests) or None if trial.files is None else list(trial.files),
            "patience": trial.patience,
            "reruns": trial.reruns,
            "doomed": trial.doomed,
            "true_exit": trial.true_exit,
            "witness": trial.witness,
            "terse": trial.terse,
            "runaway_hits": trial.runaway_hits,
            "breaks_loops": trial.breaks_loops,
            "lift_coverage_floor": trial.lift_coverage_floor or bool(focus.tests),
            "sheds_coverage": trial.sheds_coverage,
            "edited": tuple(
                (edit.file, sources[edit.file].content.count(b"\n", 0, edit.start) + 1)
                for edit in trial.edits
                if not trial.record  # a comment, which the server has loaded too
            )
            + tuple((file, 1) for file in trial.overlay),
            "originals": {file: sources[file].content for file in contents if trial.on_disk_only},
        }
        (self._desk / wire.PLAN).write_bytes(wire.pack(plan))

    def _change_temp_folder(self, trial: Trial) -> None:
        """Each run has an empty one, but the rest of a baseline needs the baseline's."""
        folder, kept = self._desk / "tmp", self._desk / "tmp.rest"
        if self.serves("rest") and self._runs == 1 and folder.is_dir():
            folder.rename(kept)
        janitor.remove(folder)
        if trial.way == "rest" and kept.is_dir():
            kept.rename(folder)
        else:
            folder.mkdir()

    @cached_property
    def _standing_plan(self) -> dict[str, object]:
        project, manifest = self._project, self._project.manifest
        root, is_plain = project.setting.root, is_plain_pytest(project.setting.command)
        kept_real = [*manifest.environments, *manifest.shared, *manifest.too_large, ".tox", ".nox"]
        kept_real_paths = [*(root / path for path in kept_real), *project.setting.virtual]
        return {
            "root": str(root),
            "copy": str(self.copy.root),
            "shared": tuple(f"{path.resolve()}/" for path in kept_real_paths),
            "links_out": tuple(f"{self.copy.root}/{path}/" for path in manifest.links_out),
            "lab": str(project.lab),
            "hash_seed": project.setting.hash_seed,
            "shares_order": is_plain and not manifest.generous,  # it may be why a baseline is red
            "unheard": is_plain,
            "watch": {file: sorted(source.lines) for file, source in project.sources.items()},
            "modules": project.modules,
            "focus": dict(project.focus.tests),
            "source_files": project.focus.source_files,
        }

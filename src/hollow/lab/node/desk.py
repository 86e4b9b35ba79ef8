"""One worker's dealings with the Node probe: how it starts, what it is told, what it says."""

import json
import os
import shlex
import shutil
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from hollow.lab import janitor
from hollow.lab.focus import UNFOCUSED, Focus
from hollow.lab.manifest import Manifest
from hollow.lab.node.counting import Counted, version_of
from hollow.lab.node.events import STALE, translated
from hollow.lab.node.launch import DESK_VARIABLE, is_slow_starter
from hollow.lab.node.resident import Resident
from hollow.lab.node.witness import with_recorders
from hollow.lab.observation import Event
from hollow.lab.rig import MIN_RUNAWAY_HITS
from hollow.lab.setting import Placed, prepend
from hollow.lab.stalls import HASTY_HITS
from hollow.lab.trial import Trial
from hollow.lab.workspace import PROBE_PACKAGE
from hollow.model import SourceFile, spliced
from hollow.probe import wire

# Scripts often set NODE_OPTIONS outright, which would drop the probe.
NODE_WITH_PROBE = """\
#!/bin/sh
case "$NODE_OPTIONS" in *{option}*) ;; *) export NODE_OPTIONS={option}" $NODE_OPTIONS" ;; esac
exec {node} "$@"
"""
PACKAGE_MANAGERS = {
    "npm_config_update_notifier": "false",
    "pnpm_config_verify_deps_before_run": "false",  # it would install into the shared packages
}

_counted = lru_cache(maxsize=1024)(Counted)


class NodeDesk:
    def __init__(
        self, desk: Path, copy: Path, placed: Placed, manifest: Manifest, sources: list[SourceFile]
    ) -> None:
        """Adds the probe to the variables in `placed`."""
        self._desk, self._folder = desk, desk / "node"
        self._sources = sources
        self._placed = placed
        self._sites: Mapping[str, list[str]] = {}
        self._versions: dict[str, str] = {}
        self._events = self._folder / "run/events"
        self._runs = 0
        self._copy = copy
        self._changeable = dict.fromkeys(source.path for source in sources)  # between trials
        root = Path(manifest.root)
        self._install(placed.variables)
        self.resident = Resident(placed, self._folder)
        self._standing_plan = {
            **self.resident.channels,
            "desk": str(desk),
            "root": str(root),
            "copy": str(copy),
            "lab": str(desk.parent),
            "shared": [str((root / path).resolve()) for path in manifest.shared],
            "linksOut": [str(copy / path) for path in manifest.links_out],
            "watched": [source.path for source in self._sources],
            "owner": janitor.marker(desk.parent) + "_SESSION",
            "claim": str(desk / wire.SESSION_CLAIM),
            "runaway": str(desk / wire.RUNAWAY),
            "cache": str(self._folder / "cache"),
            "enough": str(self._folder / "run/enough"),
            "plain": str(self._folder / "run/plain"),
        }

    def prepare(self, trial: Trial, focus: Focus = UNFOCUSED) -> dict[str, bytes]:
        """Writes the plan. Returns the content of each file that is to have counters."""
        janitor.remove(self._events.parent)
        self._events.parent.mkdir()
        self._runs += 1
        self._events = self._events.with_name(f"events{self._runs}")
        self._events.touch()
        counted = [source for source in self._sources if trial.instrument and source.lines]
        contents, self._versions = {}, {}
        for number, source in enumerate(counted):
            edits = [edit for edit in trial.edits if edit.file == source.path]
            plain = spliced(source.content, edits)
            contents[source.path] = (
                _counted(source).signed(with_recorders(plain, trial.witness), edits)
                if trial.witness and edits
                else _counted(source).content(edits)
            )
            self._versions[source.path] = version_of(edits)
            self._events.with_name(f"plain{number}").write_bytes(plain)
        self._sites = {source.path: _counted(source).sites for source in counted}
        self._changeable |= dict.fromkeys(trial.overlay)
        plan = self._standing_plan | {
            "events": str(self._events),
            "counted": list(contents),
            "record": trial.record,
            "stays": self._stays(trial),
            "whole": trial.tests is None,
            "warmsUp": trial.serve and trial.tests == (),
            "likeliest": list(dict.fromkeys(n.partition("::")[0] for n in trial.tests or ())),
            "changeable": [str(self._copy / path) for path in self._changeable],
            "focus": dict(focus.tests),
            "leftOut": trial.left_out,
            "patience": trial.patience,
            "doomed": trial.doomed,
            "breaksLoops": trial.breaks_loops,
            "busy": trial.busy,
            "runawayHits": trial.runaway_hits,
            "leastRunawayHits": min(
                trial.runaway_hits, HASTY_HITS if trial.breaks_loops else MIN_RUNAWAY_HITS
            ),
            "liftCoverageFloor": trial.lift_coverage_floor or bool(counted or focus.tests),
        }
        (self._folder / "plan.json").write_text(json.dumps(plan))
        return contents

    def resident_for(self, trial: Trial) -> Resident | None:
        """Starts a trial that is the resident's to run."""
        if trial.serve:
            self.resident.dismiss()
        return self.resident.ask(trial.command) if self._stays(trial) else None

    def events(self, *, ran_to_its_end: bool) -> list[Event]:
        events = translated(
            self._events.read_bytes(),
            sites=self._sites,
            versions=self._versions,
            watched=[source.path for source in self._sources],
            placed=self._placed,
            ran_to_its_end=ran_to_its_end,
        )
        if events and events[0][0] == STALE:
            self.resident.dismiss()
            janitor.remove(self._folder / "cache")
        return events

    def _stays(self, trial: Trial) -> bool:
        if trial.serve:
            return is_slow_starter(self._placed.command, self._placed.cwd)
        return trial.way != "command" and bool(trial.command)

    def _install(self, variables: dict[str, str]) -> None:
        (self._folder / "bin").mkdir(parents=True)
        boot = self._desk.parent / "lib" / PROBE_PACKAGE / "node/boot.cjs"
        start = self._folder / "start.cjs"
        start.write_text(f"require({json.dumps(str(boot))}).start({json.dumps(str(self._desk))});")
        option = f"--require {json.dumps(str(start), ensure_ascii=False)}"
        if node := shutil.which("node", path=variables.get("PATH")):
            script = NODE_WITH_PROBE.format(option=shlex.quote(option), node=shlex.quote(node))
            (self._folder / "bin/node").write_bytes(os.fsencode(script))
            (self._folder / "bin/node").chmod(0o755)
            prepend(variables, "PATH", self._folder / "bin")
        variables["NODE_OPTIONS"] = f"{option} {variables.get('NODE_OPTIONS', '')}".rstrip()
        variables["NODE_COMPILE_CACHE"] = str(self._desk.parent / "code/node")  # goes by content
        variables |= PACKAGE_MANAGERS | {DESK_VARIABLE: str(self._desk)}

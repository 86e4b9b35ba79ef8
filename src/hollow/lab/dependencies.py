"""Gather, from a finished run, the inputs that its answer may be reused under."""

import os
from functools import cache

from hollow.change.shadow import history_in
from hollow.change.snapshot import Snapshot
from hollow.lab import inputs
from hollow.lab.inputs import Inputs
from hollow.lab.judge import Judge
from hollow.lab.node.events import NODE_RAN


def inputs_of(judge: Judge, snapshot: Snapshot) -> Inputs | None:
    """None where they cannot be known, or the suite has shown that it depends on something else."""
    rig, project = judge.rig, judge.rig.crew.project
    seen, copies = rig.seen, [worker.copy for worker in rig.crew.workers]
    ignored = inputs.ignored_files(snapshot)
    if ignored is None or judge.voucher.saw_flakiness or not seen.read:
        return None
    if NODE_RAN in seen.flags:
        return None  # Node and its native helpers read files that no probe sees
    inside = f"{copies[0].root}/"
    named = [*seen.read, *seen.listed, *inputs.programs_in(project.setting.command)]
    blind = "spawned" in seen.flags or not rig.runs_only_tests
    if blind:  # a program that we cannot watch may read the file that a variable names
        named += [
            value for value in os.environ.values() if value[:1] == "/" and os.path.isfile(value)
        ]
    lab = str(project.lab)
    real_folder = cache(os.path.realpath)

    def real(path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.realpath(path) if os.path.islink(path) else f"{real_folder(folder)}/{name}"

    resolved = (real(path) if path.startswith(lab) else path for path in named)
    outside = {path for path in resolved if not path.startswith(lab)} | set(
        project.manifest.borrowed
    )
    copied = set(project.manifest.ignored)
    outside.update(
        f"{snapshot.root}/{path}"
        for path in ignored
        # Python may read a module's bytecode alone.
        if path not in copied or path.endswith(".py") or any(c.was_read(path) for c in copies)
    )
    if inputs.changed_since(outside, snapshot.taken_ns):
        return None

    def in_tree(paths: set[str]) -> list[str]:
        return [f"{path}/"[len(inside) : -1] for path in paths if f"{path}/".startswith(inside)]

    tracked = set(snapshot.files) | project.manifest.folders.keys()
    has_run_git = any(copy.was_read(".git/HEAD") for copy in copies)
    return Inputs(
        stamps={path: inputs.stamp(path) for path in outside},
        ignored=ignored,
        looked_for=[path for path in in_tree(seen.read) if path not in tracked],
        listed=in_tree(seen.listed),
        blind=blind,
        history=history_in(project.lab / "git") if has_run_git else None,
    )

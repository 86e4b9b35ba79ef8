"""Reuse an answer while nothing that it depended on has changed."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

import hollow
from hollow.change.reader import Change
from hollow.config import Config
from hollow.lab import inputs, store
from hollow.lab.inputs import Inputs
from hollow.model import Report

CI_VARIABLES = ("CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL", "BUILDKITE")
REUSED = "Nothing that this answer depends on has changed, so it was reused; --no-cache reruns it."


class Answer(Struct):
    report: Report
    inputs: Inputs


class Memory:
    def __init__(self, change: Change, config: Config, question: Sequence[object]) -> None:
        """`question` is whatever else decides the answer, such as the files in scope."""
        self._change = change
        self._snapshot = snapshot = change.snapshot
        self._may_read = not config.settings.no_cache
        settings = {
            name: getattr(config.settings, name)
            for name in config.settings.__struct_fields__
            if name not in ("no_cache", "jobs")
        }
        asked = (
            *(snapshot.tree, change.base, settings, config.cwd, config.file, question),
            *(inputs.environment_digest(), _own_code()),
        )
        self._name = "answer-" + hashlib.sha256(ascii(asked).encode()).hexdigest()[:32]

    def recall(self) -> Report | None:
        # Services and clocks are outside what we track, and CI is where they must be heard.
        in_ci = any(
            os.environ.get(name, "").lower() not in ("", "0", "false") for name in CI_VARIABLES
        )
        root = self._snapshot.root
        answer = (
            store.load(root, self._name, Answer)
            if self._may_read and not (in_ci or self._snapshot.unhashed)
            else None
        )
        if answer is None or not inputs.still_hold(answer.inputs, self._change):
            return None
        answer.report.cached = True
        answer.report.notes.append(REUSED)
        return answer.report

    def keep(self, report: Report, depended_on: Inputs | None) -> None:
        """An answer that cannot be kept also withdraws the one before it."""
        reusable = (
            not self._snapshot.unhashed and report.verdict != "error" and not report.summary.pending
        )
        answer = Answer(report, depended_on) if reusable and depended_on else None
        store.save(self._snapshot.root, self._name, answer)


def _own_code() -> tuple[str, int]:
    """A development install changes without a new version."""
    sources = Path(hollow.__file__).parent.rglob("*.py")
    return hollow.__version__, max(path.stat().st_mtime_ns for path in sources)

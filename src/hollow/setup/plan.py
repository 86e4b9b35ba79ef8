"""All that `hollow init` would write, and what is then left for the user to do."""

import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from hollow import config as configs
from hollow.change.repository import Repository
from hollow.errors import HollowError
from hollow.hooks.hosts import HOSTS
from hollow.setup import detection, hooks, pipelines
from hollow.setup.edits import FileEdit, planned
from hollow.setup.settings import with_settings
from hollow.setup.source import given_source, own_source


class Wishes(Struct, frozen=True, kw_only=True):
    test_cmd: str | None = None
    base: str | None = None
    github: bool = False
    gitlab: bool = False
    pre_push: bool = False
    pre_commit: bool = False
    agents: Sequence[str] = ()
    source: str | None = None


class Plan:
    def __init__(self, cwd: Path, wishes: Wishes) -> None:
        self.facts: dict[str, str] = {}
        self.edits: list[FileEdit] = []
        self.next_steps: list[str] = []
        self._wishes = wishes
        self._repository = Repository(cwd)
        self._root = root = self._repository.root
        self._config = configs.load(cwd, {})
        file = self._config.file
        self._project = file.parent if file else detection.project_folder(cwd, root)
        self._folder = "/".join(self._project.relative_to(root).parts)
        self._stacks = detection.stacks(self._repository, self._project)
        self._add_settings()
        self._add_pipelines()
        self._add_hooks()
        for edit in self.edits:
            self._refuse_if_outside(edit)

    def apply(self) -> None:
        for edit in self.edits:
            if edit.changes:
                edit.apply()

    def _add_settings(self) -> None:
        file = self._config.file or self._project / "pyproject.toml"
        if not file.exists():
            file = self._project / "hollow.toml"
        chosen = {"test-cmd": self._test_command(), "base": self._base()}
        values = {key: value for key, value in chosen.items() if value}
        self.edits.append(planned(file, partial(with_settings, file.name, values)))

    def _test_command(self) -> str | None:
        settings, given = self._config.settings, (self._wishes.test_cmd or "").strip()
        named = given or settings.test_cmd
        if not named and settings.test_cmds:
            return None
        command = named or detection.test_command(self._stacks, self._project)
        if not named and settings.required and "mutate" not in settings.required:
            if command:  # set up for other gates alone, perhaps on purpose
                self.next_steps.append(
                    "With no test command, changed code is not mutated. "
                    f"To add one: hollow init --test-cmd {shlex.quote(command)}"
                )
            return None
        if not command:
            raise HollowError(
                "no-test-command",
                f"Found no tests in {self._project}.",
                'Name the command that runs them: hollow init --test-cmd "pytest".',
            )
        self.facts["Test command"] = command
        return command

    def _base(self) -> str | None:
        """None where hollow finds it unaided, since a configured base overrides a CI service's."""
        git, given = self._repository, self._wishes.base
        if given and not (git.commit(given) or git.commit(f"origin/{given}")):
            cause = f"The base {given!r} is not a branch, tag or commit here, nor on origin."
            raise HollowError("no-base", cause, "Name the trunk with --base. Fetch it first.")
        named = given or self._config.settings.base
        trunk = detection.Trunk(named, False) if named else detection.trunk(git)
        if trunk is None:
            self.next_steps.append("No trunk was found. Name it: hollow init --base BRANCH")
            return None
        self.facts["Trunk"] = trunk.name
        return None if trunk.found_by_default else trunk.name

    def _add_pipelines(self) -> None:
        wishes, places = self._wishes, (self._project, self._root)
        source = given_source(wishes.source, self._config.cwd, *places) if wishes.source else None
        if not (wishes.github or wishes.gitlab):
            return
        source = source or own_source(*places)
        base = wishes.base or self._config.settings.base
        job = pipelines.Job(self._folder, self._stacks, source, base)
        merges = {}
        if wishes.github:
            merges[self._workflow(job)] = pipelines.with_github_job
        if wishes.gitlab:
            merges[self._root / ".gitlab-ci.yml"] = pipelines.with_gitlab_job
        edits = [planned(path, partial(merge, job)) for path, merge in merges.items()]
        self.edits += edits
        if any(edit.changes for edit in edits):
            self.next_steps.append("Check that the CI job installs all that your tests need.")
            if source is None:
                self.next_steps.append(
                    "Set the CI variable HOLLOW_SOURCE to where hollow is installed from, "
                    "such as git+https://HOST/OWNER/hollow@COMMIT."
                )

    def _workflow(self, job: pipelines.Job) -> Path:
        """One that already runs hollow for this project, or else a new one."""
        home = self._root / ".github/workflows"
        for path in sorted(home.glob("*.y*ml")):
            if pipelines.is_run_in(path.read_text("utf-8-sig", "replace"), job.folder):
                return path
        return home / f"{job.name}.yml"

    def _add_hooks(self) -> None:
        commands = hooks.Commands(self._root, self._folder)
        if self._wishes.pre_push:
            merge = partial(hooks.with_pre_push_hook, commands)
            self.edits.append(
                planned(hooks.pre_push_file(self._repository), merge, executable=True)
            )
        if self._wishes.pre_commit:
            merge = partial(hooks.with_pre_commit_hook, commands)
            self.edits.append(planned(self._root / ".pre-commit-config.yaml", merge))
            self.next_steps.append("Switch the hook on: pre-commit install --hook-type pre-push")
        for name in dict.fromkeys(self._wishes.agents):
            host = HOSTS[name]
            merge = partial(hooks.with_agent_hook, name, host, commands)
            self.edits.append(planned(self._root / host.file, merge))
            if self.edits[-1].changes:
                self.next_steps.append(f"Restart {host.title}, and approve the hook if it asks.")

    def _refuse_if_outside(self, edit: FileEdit) -> None:
        target, homes = edit.path.resolve(), (self._root, self._repository.common_dir)
        if edit.changes and not any(map(target.is_relative_to, homes)):
            cause = f"{edit.path} leads out of the repository, to {target}."
            raise HollowError(
                "cannot-merge", cause, "Nothing was changed. Edit that file yourself."
            )

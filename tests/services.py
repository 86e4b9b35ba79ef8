"""Stand-ins for GitHub's and GitLab's runners: their checkouts, and the way that they run steps."""

import re
import sys
from pathlib import Path

import yaml
from shop import HOME, shell, with_origin


def offline_pip():
    """pip then builds with, and finds every dependency in, the environment of these tests."""
    return {
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this variable the wrong way round
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PYTHONPATH": str(Path(yaml.__file__).parents[1]),
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }


class Service:
    """Hosts a repository whose trunk moved on after `change` left it, with a hollow change."""

    def __init__(self, repo):
        self.url = with_origin(repo).as_uri()
        self.fork, self.head = repo.git("rev-parse", "main", "change").split()
        repo.git("switch", "-q", "main")
        repo.commit({"untested.py": "def double(n):\n    return n * 2\n"})
        self.trunk = repo.git("rev-parse", "HEAD")
        repo.git("switch", "-q", "--detach")
        repo.git("merge", "-q", "--no-ff", "-m", "merge", "change")
        self.merge = repo.git("rev-parse", "HEAD")
        repo.git("push", "-q", "origin", "main", "change", "HEAD:refs/pull/1/merge")
        self.repo = repo
        self.work, self.temp = (repo.root.with_name(name) for name in ("work", "temp"))
        self.temp.mkdir()

    def check_out(self, commit, *, depth, branches=False, branch=None):
        """Neither service clones: there is no local trunk, and no origin/HEAD."""
        refs = "'+refs/heads/*:refs/remotes/origin/*'" * branches
        commands = [
            f"git init -q -b unborn work && cd work && git remote add origin {self.url}",
            f"git fetch -q --no-tags {f'--depth={depth}' * bool(depth)} origin {commit} {refs}",
            f"git checkout -q {f'-B {branch}' if branch else '--detach'} {commit}",
        ]
        done = shell("\n".join(commands), self.work.parent)
        assert done.returncode == 0, done.stdout
        return self

    def pull_request(self):
        names = {"EVENT_NAME": "pull_request", "REF": "refs/pull/1/merge", "BASE_REF": "main"}
        return names | {"SHA": self.merge}

    def run_action(self, github, event=None, inputs=None, *, install=False):
        """The last step that ran, and the action's outputs."""
        action = yaml.safe_load((HOME / "action.yml").read_text())
        given = {name: about["default"] for name, about in action["inputs"].items()} | (
            inputs or {}
        )
        context = {f"inputs.{name}": value for name, value in given.items()}
        context |= {f"github.event.{name}": value for name, value in (event or {}).items()}
        context["github.event.repository.default_branch"] = "main"
        context["steps.python.outputs.python-path"] = sys.executable
        done = self.run_steps(action["runs"]["steps"], github, context, install=install)
        return done, {name: _filled(it["value"], context) for name, it in action["outputs"].items()}

    def run_steps(self, steps, github, context, *, install):
        if not install:
            (self.temp / "hollow").symlink_to(sys.prefix)
        output = self.temp / "output"
        github = github | {"ACTIONS": "true", "ACTION_PATH": str(HOME), "OUTPUT": str(output)}
        github["STEP_SUMMARY"] = str(self.temp / "summary")
        shared = {f"GITHUB_{name}": value for name, value in github.items()}
        shared |= offline_pip() | {"RUNNER_TEMP": str(self.temp)}
        for step in steps:
            if "run" not in step or step.get("name") == "Install the project":
                continue
            if "venv" in step["run"] and not install:
                continue
            output.write_text("")
            env = {name: _filled(value, context) for name, value in step.get("env", {}).items()}
            folder = Path(self.work, _filled(step.get("working-directory", "."), context))
            done = shell(step["run"], folder, shared | env)
            for name, _, value in (row.partition("=") for row in output.read_text().splitlines()):
                context[f"steps.{step['id']}.outputs.{name}"] = value
            if done.returncode:
                break
        return done

    def run_gitlab_job(self, variables, *, install=False):
        job = yaml.safe_load((self.work / ".gitlab-ci.yml").read_text())["hollow"]
        own = [line for line in job["before_script"] if "tools" in line]
        script = "\n".join([*(own if install else [f"tools={sys.prefix}"]), *job["script"]])
        known = {"CI_PROJECT_DIR": str(self.work), "CI_DEFAULT_BRANCH": "main"}
        known["TMPDIR"] = str(self.temp)
        return shell(script, self.work, offline_pip() | job["variables"] | known | variables)


def _filled(text, context):
    def value(expression):
        return next(filter(None, map(context.get, expression[1].split(" || "))), "")

    return re.sub(r"\$\{\{ (.*?) \}\}", value, text)

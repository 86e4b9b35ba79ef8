"""The GitHub workflow and the GitLab job."""

import re
import shlex
from textwrap import indent
from typing import NamedTuple

from hollow.setup.detection import Stack
from hollow.setup.yaml_text import entries, mentions, scalar, strings, top_level, with_entry

RUNS_HOLLOW = r"""hollow["']? (check|mutate)\b|^[\w.-]+/hollow(-gate)?@"""
CHECK = "check --trust-base"
SOURCE = '"${HOLLOW_SOURCE:?Set this variable to the git URL of hollow}"'
PYTHON, NODE = "3.15", "26"

WORKFLOW = """\
name: hollow

on: pull_request

permissions:
  contents: read
"""
GITHUB_JOB = f"""\
hollow:
  runs-on: ubuntu-latest
@defaults
  steps:
    - uses: actions/checkout@v5
      with:
        fetch-depth: 0
        persist-credentials: false
    - uses: actions/setup-python@v6
      with:
        python-version: "{PYTHON}"
    - name: Install hollow
      env:
        HOLLOW_SOURCE: @source
      run: |
        python -m venv "$RUNNER_TEMP/hollow"
        "$RUNNER_TEMP/hollow/bin/pip" install {SOURCE}
@node
@install
    - name: Judge the change
      run: |
        "$RUNNER_TEMP/hollow/bin/hollow" {CHECK}
"""
SET_UP_NODE = f"""\
- uses: actions/setup-node@v5
  with:
    node-version: "{NODE}"
"""
GITLAB_JOB = """\
@name
  stage: @stage
  image: @image
  needs: []
  rules:
    - if: @rule
  variables:
    GIT_DEPTH: "0"
@source
  before_script:
@install
  script:
@script
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
"""


class Job(NamedTuple):
    folder: str  # the project's, from the repository's root; empty at the root
    stacks: list[Stack]
    source: str | None  # None leaves it to a variable of the service
    base: str | None  # the configured one

    @property
    def name(self) -> str:
        return f"hollow-{self.folder.replace('/', '-')}" if self.folder else "hollow"

    @property
    def install(self) -> list[str]:
        return [command for stack in self.stacks for command in stack.install]

    @property
    def needs_node(self) -> bool:
        return any(stack.language == "javascript" for stack in self.stacks)


def with_github_job(job: Job, text: str) -> str:
    if "hollow" in entries(top_level(text).get("jobs")) or is_run_in(text, job.folder):
        return text
    defaults = f"defaults:\n  run:\n    working-directory: {scalar(job.folder)}\n"
    install = "- name: Install the project\n  run: |\n" + indent("\n".join(job.install), "    ")
    entry = _filled(
        GITHUB_JOB,
        defaults=indent(defaults, "  ") * bool(job.folder),
        source=scalar(job.source) if job.source else "${{ vars.HOLLOW_SOURCE }}",
        node=indent(SET_UP_NODE, "    ") * job.needs_node,
        install=f"{indent(install, '    ')}\n" * bool(job.install),
    )
    return with_entry(text if text.strip() else WORKFLOW, "jobs", entry)


def with_gitlab_job(job: Job, text: str) -> str:
    keys = top_level(text)
    if job.name in keys or is_run_in(text, job.folder):
        return text
    stages = strings(keys["stages"]) if "stages" in keys else ["test"]
    if not stages:
        raise ValueError("`stages` is not a list of names.")
    # A merge request pipeline with this job alone would take the place of the project's own.
    if not keys or mentions(text, "merge_request|CI_MERGE_REQUEST"):
        rule, fetch = '$CI_PIPELINE_SOURCE == "merge_request_event"', []
        base = '"${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"'
    else:
        rule = "$CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH"
        fetch = ["git fetch origin '+refs/heads/*:refs/remotes/origin/*'"]
        base = shlex.quote(job.base) if job.base else '"origin/$CI_DEFAULT_BRANCH"'
    image, prepare = f"python:{PYTHON}", []
    if job.needs_node:
        image = f"node:{NODE}"
        prepare = ["apt-get update && apt-get install -y python3-venv"]
        # That image's own Python is too old for hollow.
        prepare += ["python3 -m venv /tmp/uv && /tmp/uv/bin/pip install uv"]
        prepare += [f"/tmp/uv/bin/uv venv --seed --python {PYTHON} /tmp/project"]
        prepare += [". /tmp/project/bin/activate"]
    prepare += [f"cd {shlex.quote(f'./{job.folder}')}"] * bool(job.folder)
    own = ['tools="$(mktemp -d)"', 'python3 -m venv "$tools"', f'"$tools/bin/pip" install {SOURCE}']
    report = '--report "gitlab:$CI_PROJECT_DIR/gl-code-quality-report.json"'
    entry = _filled(
        GITLAB_JOB,
        name=f"{scalar(job.name)}:\n",
        stage=scalar(min(stages, key=lambda name: (name != "test", "test" not in name))),
        image=image,
        rule=rule,
        source=f"    HOLLOW_SOURCE: {scalar(job.source)}\n" if job.source else "",
        install=_items([*prepare, *own, *job.install]),
        script=_items([*fetch, f'"$tools/bin/hollow" {CHECK} --base {base} {report}']),
    )
    return with_entry(text, None, entry)


def is_run_in(text: str, folder: str) -> bool:
    """Whether a job already runs hollow, and the file names the project's folder."""
    named = rf"(^|[\s/'\"]){re.escape(folder)}($|[\s/'\"])"
    return mentions(text, RUNS_HOLLOW) and (not folder or mentions(text, named))


def _items(commands: list[str]) -> str:
    return "".join(f"    - {scalar(command)}\n" for command in commands)


def _filled(template: str, **values: str) -> str:
    """`@name` on a line of its own stands for whole lines, and after a space for a value."""
    marks = re.compile(r"^@(\w+)\n|(?<= )@(\w+)$", re.MULTILINE)
    return marks.sub(lambda mark: values[mark[1] or mark[2]], template)

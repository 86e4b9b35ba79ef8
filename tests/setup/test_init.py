"""What `hollow init` detects, and how it treats the files that are already there."""

import json
import sysconfig
import tomllib

import pytest
import yaml
from projects import contents
from shop import BASE, CONFIG, init, shell

from hollow.errors import HollowError
from hollow.setup import json_text
from hollow.setup.plan import Plan, Wishes

UNITTEST = "import unittest\n\nclass T(unittest.TestCase):\n    def test_a(self): ...\n"
PACKAGE = {"package.json": '{"scripts": {"test": "vitest run"}}'}
AGENTS = ("claude", "codex", "gemini", "cursor")
EVERYTHING = {"github": True, "gitlab": True, "pre_push": True, "pre_commit": True}
EXISTING = {
    "pyproject.toml": '# Café\n[project]\nname = "shop"  # ours\n\n[tool.ruff]\nfix = true\n',
    ".gitlab-ci.yml": "# ours\nstages: [lint, unit-test]\nunit:\n  script: !reference [.a, b]\n",
    ".github/workflows/hollow.yml": "on: push\njobs:\n    lint:\n        uses: ./a.yml  # ours\n",
    ".pre-commit-config.yaml": "repos:\n-   repo: meta  # ours\n    hooks: []\n# fast\nci: {}\n",
    ".claude/settings.json": '{\n\t"hooks": {\n\t\t"Stop": [\n\t\t\t{"hooks": []}\n\t\t]\n\t}\n}\n',
    ".gemini/settings.json": '// ours\n{\n  "url": "http://a/*b" // why\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {}}\n',
}


def set_up(repo, cwd=".", **wishes):
    plan = Plan(repo.root / cwd, Wishes(**wishes))
    plan.apply()
    return plan


def read(repo, name):
    return (repo.root / name).read_text("utf-8-sig")


def refusal(repo, **wishes):
    before = contents(repo.root)
    with pytest.raises(HollowError) as caught:
        set_up(repo, **wishes)
    assert contents(repo.root) == before
    return caught.value.code


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (BASE, "python -m pytest"),
        (BASE | {"uv.lock": ""}, "uv run python -m pytest"),
        (BASE | {"poetry.lock": ""}, "poetry run python -m pytest"),
        ({"test_a.py": UNITTEST}, "python -m unittest"),
        ({"tests/test_a.py": UNITTEST, "tests/__init__.py": ""}, "python -m unittest"),
        ({"tests/test_a.py": UNITTEST}, "python -m unittest discover -s tests"),
        ({"a/test_a.py": UNITTEST, "b/test_b.py": UNITTEST}, "python -m pytest"),
        ({"test_a.py": UNITTEST, "requirements-dev.txt": "pytest"}, "python -m pytest"),
        ({"manage.py": "", "app/tests.py": UNITTEST}, "python manage.py test"),
        ({"runtests.py": "", "tests/test_a.py": UNITTEST}, "python runtests.py"),
        (PACKAGE, "npm test"),
        (PACKAGE | {"pnpm-lock.yaml": ""}, "pnpm test"),
        (BASE | PACKAGE, "python -m pytest && npm test"),
        ({"Makefile": "test:\n\t./run\n"}, "make test"),
    ],
)
def test_finds_the_test_command(repo, files, command):
    repo.commit(files)
    set_up(repo)
    assert tomllib.loads(read(repo, "hollow.toml")) == {"test-cmd": command}


def test_asks_for_a_test_command_that_it_cannot_find(repo):
    repo.commit({"package.json": '{"scripts": {"test": "echo Error: no test specified"}}'})
    assert refusal(repo) == "no-test-command"
    set_up(repo, test_cmd='run "a\\b"')
    assert tomllib.loads(read(repo, "hollow.toml")) == {"test-cmd": 'run "a\\b"'}


@pytest.mark.parametrize(("name", "base"), [("master", None), ("develop", "develop")])
def test_writes_the_trunk_only_where_hollow_would_miss_it(repo, name, base):
    repo.start(BASE, {})
    repo.git("branch", "-m", "main", name)
    assert set_up(repo).facts["Trunk"] == name
    assert tomllib.loads(read(repo, "hollow.toml")).get("base") == base
    assert refusal(repo, base="nowhere") == "no-base"


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("hollow.toml", ""),
        ("hollow.toml", "[tool.hollow]\n"),
        ("pyproject.toml", "[tool.hollow]\n"),
    ],
)
def test_only_a_flag_replaces_a_setting(repo, name, heading):
    text = f'# ours\n{heading}test-cmd = "tox"  # why\nmax = 5\n'
    repo.commit(BASE | {name: text})
    set_up(repo)
    assert read(repo, name) == text
    set_up(repo, test_cmd="nox")
    assert read(repo, name) == text.replace("tox", "nox")


def test_a_project_of_guards_alone_is_told_how_to_add_its_tests(repo):
    text = 'guards = ["guards/*.sh"]\n'
    repo.commit({"hollow.toml": text})
    assert set_up(repo).next_steps == []
    repo.commit(BASE)
    (step,) = set_up(repo).next_steps
    assert read(repo, "hollow.toml") == text
    assert shell(step.rpartition(": ")[2], repo.root).returncode == 0
    assert read(repo, "hollow.toml") == text + CONFIG


@pytest.mark.parametrize(
    ("text", "added"),
    [('required-gates = ["mutate"]\n', CONFIG), ('[test-cmds]\npython = "tox"\n', "")],
)
def test_adds_the_command_that_a_required_gate_lacks(repo, text, added):
    repo.commit(BASE | {"hollow.toml": text})
    assert set_up(repo).next_steps == []
    assert read(repo, "hollow.toml") == text + added


def test_merges_and_keeps_every_character(repo):
    repo.commit(BASE | EXISTING)
    set_up(repo, agents=AGENTS, **EVERYTHING)
    for name, before in EXISTING.items():
        after = iter(read(repo, name))
        assert all(character in after for character in before), name
    assert tomllib.loads(read(repo, "pyproject.toml"))["tool"]["hollow"] == tomllib.loads(CONFIG)
    assert "  stage: unit-test\n" in read(repo, ".gitlab-ci.yml")
    workflow = yaml.safe_load(read(repo, ".github/workflows/hollow.yml"))
    assert list(workflow["jobs"]) == ["lint", "hollow"]
    hooks = read(repo, ".pre-commit-config.yaml")
    assert [entry["repo"] for entry in yaml.safe_load(hooks)["repos"]] == ["meta", "local"]
    assert hooks.endswith("# fast\nci: {}\n")
    assert len(json.loads(read(repo, ".claude/settings.json"))["hooks"]["Stop"]) == 2
    gemini = json_text.parsed(read(repo, ".gemini/settings.json"))
    assert gemini["url"] == "http://a/*b"
    assert gemini["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 600_000
    assert json.loads(read(repo, ".cursor/hooks.json"))["hooks"] == {
        "stop": [{"command": "hollow hook cursor --time-limit 600", "timeout": 600}]
    }


@pytest.mark.parametrize("files", [{}, EXISTING])
def test_is_safe_to_repeat(repo, files):
    repo.commit(BASE | files)
    set_up(repo, agents=AGENTS, **EVERYTHING)
    before = contents(repo.root)
    assert not any(edit.changes for edit in set_up(repo, agents=AGENTS, **EVERYTHING).edits)
    assert contents(repo.root) == before


def test_files_as_people_save_them_get_the_same_additions(repo):
    repo.commit(BASE | EXISTING)
    clean = {edit.path: edit.after for edit in set_up(repo, agents=AGENTS, **EVERYTHING).edits}
    for name, text in EXISTING.items():
        repo.write({name: (text + "\n").replace("\n", "\r\n").encode("utf-8-sig")})
    set_up(repo, agents=AGENTS, **EVERYTHING)
    for name in EXISTING:
        saved = (repo.root / name).read_bytes()
        assert saved.startswith(b"\xef\xbb\xbf") and saved.count(b"\n") == saved.count(b"\r\n")
        assert read(repo, name).split() == clean[repo.root / name].split()
    repo.write({name: text.rstrip("\n") for name, text in EXISTING.items()})
    set_up(repo, agents=AGENTS, **EVERYTHING)
    for name in EXISTING:
        assert read(repo, name).rstrip("\n") == clean[repo.root / name].rstrip("\n")


@pytest.mark.parametrize(
    "text", ["", "# none\n", "repos:\n", "repos: []  # none\nci: {}", "ci: {}"]
)
def test_fills_an_empty_list_of_hooks(repo, text):
    repo.commit(BASE | {".pre-commit-config.yaml": text})
    set_up(repo, pre_commit=True)
    assert yaml.safe_load(read(repo, ".pre-commit-config.yaml"))["repos"][0]["repo"] == "local"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", '{"hooks": '),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}'),
        (".claude/settings.json", "[]"),
        (".gitlab-ci.yml", "a: [\n"),
        (".gitlab-ci.yml", "- a\n"),
        (".gitlab-ci.yml", "stages: test\n"),
        (".pre-commit-config.yaml", "repos: [{repo: meta}]\n"),
        (".pre-commit-config.yaml", "repos:\n  a: b\n"),
        ("pyproject.toml", "tool = {ruff = {}}\n"),
    ],
)
def test_a_file_that_cannot_be_merged_leaves_all_unchanged(repo, name, text):
    repo.commit(BASE | {name: text})
    assert refusal(repo, agents=AGENTS, **EVERYTHING) == "cannot-merge"


def test_keeps_old_mac_line_ends(repo):
    repo.commit(BASE | {".pre-commit-config.yaml": b"# ours\rrepos:\r- repo: meta\r"})
    set_up(repo, pre_commit=True)
    saved = (repo.root / ".pre-commit-config.yaml").read_bytes()
    assert len(yaml.safe_load(saved)["repos"]) == 2 and b"\n" not in saved


def test_writes_nothing_outside_the_repository(repo, tmp_path):
    repo.commit(BASE)
    (repo.root / ".claude").symlink_to(tmp_path)
    assert refusal(repo, agents=["claude"]) == "cannot-merge"
    repo.git("config", "core.hooksPath", str(tmp_path))
    assert refusal(repo, pre_push=True) == "shared-hooks"


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("https://example.com/a/hollow.git@v1", "git+https://example.com/a/hollow.git@v1"),
        ("git@example.com:a/hollow.git", "git+ssh://git@example.com/a/hollow.git"),
        ("hollow", "./hollow"),
        (None, "${{ vars.HOLLOW_SOURCE }}"),
    ],
)
def test_ci_installs_from_a_url_or_a_path(repo, given, written):
    repo.commit(BASE | {"hollow/README": ""})
    set_up(repo, github=True, source=given)
    assert f"HOLLOW_SOURCE: {written}\n" in read(repo, ".github/workflows/hollow.yml")


@pytest.mark.parametrize(
    "source", ["hollow", "hollow-gate==1", "https://a:b@example.com/c", "a\nb"]
)
def test_refuses_a_registry_name_or_a_credential(repo, source):
    repo.commit(BASE)
    assert refusal(repo, github=True, source=source) == "bad-source"


def test_ci_installs_the_commit_that_is_installed_here(repo, tmp_path, monkeypatch):
    origin = {"url": "https://example.com/hollow.git", "vcs_info": {"commit_id": "abc123"}}
    (tmp_path / "hollow_gate-1.dist-info").mkdir()
    (tmp_path / "hollow_gate-1.dist-info/direct_url.json").write_text(json.dumps(origin))
    (tmp_path / "hollow_gate-1.dist-info/METADATA").write_text("Name: hollow-gate\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    repo.commit(BASE)
    set_up(repo, gitlab=True)
    variables = yaml.safe_load(read(repo, ".gitlab-ci.yml"))["hollow"]["variables"]
    assert variables["HOLLOW_SOURCE"] == "git+https://example.com/hollow.git@abc123"


def test_a_hollow_inside_the_project_is_found_from_any_folder(repo, monkeypatch):
    repo.commit(BASE | {"my env/bin/hollow": '#!/bin/sh\necho "$@"\n'})
    scripts = repo.root / "my env/bin"
    (scripts / "hollow").chmod(0o755)
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(scripts))
    set_up(repo, agents=["cursor"])
    command = json.loads(read(repo, ".cursor/hooks.json"))["hooks"]["stop"][0]["command"]
    assert str(repo.root) not in command
    assert shell(command, scripts).stdout == "hook cursor --time-limit 600\n"
    assert not set_up(repo, agents=["cursor"]).edits[-1].changes


def test_huskys_hook_is_the_one_that_is_committed(repo):
    repo.commit(BASE | {".husky/pre-push": "npm test\n"})
    repo.git("config", "core.hooksPath", ".husky/_")
    set_up(repo, pre_push=True)
    script = read(repo, ".husky/pre-push")
    assert "hollow hook pre-push" in script and script.endswith("\nnpm test\n")


def test_each_project_of_a_repository_gets_its_own(repo):
    for name in ("a", "b"):
        repo.commit({f"{name}/pyproject.toml": "", f"{name}/tests/test_it.py": "def test(): ..."})
        for _ in range(2):
            set_up(repo, f"{name}/tests", agents=["codex"], **EVERYTHING)
        job = yaml.safe_load(read(repo, f".github/workflows/hollow-{name}.yml"))["jobs"]["hollow"]
        assert job["defaults"]["run"]["working-directory"] == name
        for file in (".codex/hooks.json", ".git/hooks/pre-push", ".pre-commit-config.yaml"):
            assert read(repo, file).count(f"--project {name}") == 1
    assert list(yaml.safe_load(read(repo, ".gitlab-ci.yml"))) == ["hollow-a", "hollow-b"]


def test_shows_what_it_changes(repo):
    repo.commit(BASE)
    addition = f"hollow.toml: %s\n@@ -0,0 +1 @@\n+{CONFIG}"
    assert addition % "would be created" in init(repo, "--dry-run")
    assert not repo.git("status", "--porcelain")
    assert addition % "created" in init(repo)
    assert "hollow.toml: already set up" in init(repo)

"""The stop hook, called as each agent calls it."""

import json
import os
import sys
from unittest import mock

import pytest
from gating import PROJECT, trust
from shop import BASE, CONFIG, HOLLOW, STRONG, TEST, init, shell, shop, snippets, with_origin

from hollow import api
from hollow.hooks.hosts import HOSTS
from hollow.hooks.stop import answer

# These fail without a test run, which keeps the tests of the protocol quick.
LOOSENED = {"hollow.toml": CONFIG + "min-score = 0\n"}
DELETED = {"hollow.toml": None}


def event(repo, **fields):
    return json.dumps({"session_id": "one", "cwd": str(repo.root)} | fields)


def stop(repo, agent="claude", project=None, env=(), **fields):
    """The hook's reply, from this process."""
    with mock.patch.dict(os.environ, env):
        return HOSTS[agent].reply(
            answer(HOSTS[agent], event(repo, **fields).encode(), project, 600)
        )


def command(repo, *words, env=None):
    done = repo.hollow("hook", *words, input=event(repo), env=env)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def kinds(replies):
    names = {"decision": "block", "systemMessage": "notice", None: "pass"}
    return " ".join(names[next(iter(reply), None)] for reply in replies)


def counting(tmp_path):
    """A configuration whose command leaves a mark whenever it runs."""
    marks = tmp_path / "runs"
    return f'test-cmd = "echo >> {marks} && python -m pytest"\n', marks


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_blocks_in_the_shared_protocol(repo, agent):
    shop(repo, {})
    assert stop(repo, agent) == {}
    repo.write(LOOSENED)
    reply = command(repo, agent)
    assert reply.keys() == {"decision", "reason"} and reply["decision"] == "block"
    assert "`min-score`" in reply["reason"]


@pytest.mark.parametrize("active", [False, True])
def test_gives_up_visibly_whatever_the_host_says(repo, active):
    shop(repo, LOOSENED)
    replies = [stop(repo, stop_hook_active=active) for _ in range(5)]
    assert kinds(replies) == "block block block notice notice"
    assert "unverified" in replies[-1]["systemMessage"]
    assert kinds([stop(repo, session_id="two")]) == "block"
    repo.write({"README": "new work"})
    assert kinds([stop(repo)]) == "block"


def test_cursor_gets_a_last_word_and_is_then_let_go(repo):
    shop(repo, LOOSENED)
    cursor = {"agent": "cursor", "cwd": None, "workspace_roots": ["/", str(repo.root)]}
    assert stop(repo, status="aborted", **cursor) == {}
    messages = []
    for count in range(5):
        repo.write({"README": f"edit {count}"})
        messages += stop(repo, status="completed", loop_count=count, **cursor).values()
    assert ["unverified" in message for message in messages] == [False, False, False, True]


def test_falls_back_on_the_hosts_guard_where_it_cannot_count(repo):
    shop(repo, LOOSENED)
    env = {"XDG_CACHE_HOME": os.devnull}
    replies = [stop(repo, env=env, stop_hook_active=active) for active in (False, True)]
    assert kinds(replies) == "block notice"


def test_a_project_that_is_not_set_up_gets_a_notice(repo, tmp_path):
    shop(repo, HOLLOW, config=None)
    assert "hollow init" in stop(repo)["systemMessage"]
    assert "hollow init" in stop(repo, cwd=str(tmp_path))["systemMessage"]


@pytest.mark.parametrize(
    "edit",
    [
        DELETED,
        {"hollow.toml": "test-cmd = "},
        {"hollow.toml": 'test-cmd = "true"  # hollow: allow it is quicker'},
        {"hollow.toml": CONFIG + 'base = "HEAD"'},
        {"hollow.toml": CONFIG + 'base = "nowhere"'},
    ],
)
def test_a_configuration_that_is_loosened_or_gone_blocks(repo, edit):
    shop(repo, {}).commit(edit, "step\n\nHollow-Allow: settings-loosened it is quicker")
    assert kinds([stop(repo)]) == "block"


@pytest.mark.parametrize("edit", [LOOSENED, DELETED])
def test_so_does_one_that_the_trunk_never_had(repo, edit):
    shop(repo, {}, config=None).write({"hollow.toml": CONFIG})
    assert stop(repo) == {}
    repo.write(edit)
    assert kinds([stop(repo)]) == "block"
    repo.commit({"hollow.toml": CONFIG})
    repo.commit(edit)
    assert kinds([stop(repo, session_id="two")]) == "block"


def test_a_tighter_or_an_approved_configuration_passes(repo):
    shop(repo, {"hollow.toml": CONFIG + "max = 0\n"})
    assert stop(repo) == {}
    repo.commit(LOOSENED, "step\n\nHollow-Allow: settings-loosened we agreed")
    trust(repo)
    assert stop(repo)["systemMessage"].startswith("hollow: passed")


def test_finds_the_project_from_elsewhere(repo, tmp_path):
    repo.start({"a/hollow.toml": CONFIG}, {"a/hollow.toml": None})
    assert kinds([stop(repo)]) == "notice"
    assert (
        f"cd {repo.root}/a && hollow check" in command(repo, "claude", "--project", "a")["reason"]
    )
    env = {"CLAUDE_PROJECT_DIR": str(repo.root / "a")}
    assert kinds([stop(repo, cwd=str(tmp_path), env=env)]) == "block"


def test_accepts_fresh_receipts_and_no_others(repo, tmp_path):
    config, marks = counting(tmp_path)
    shop(repo, STRONG, config + "no-cache = true\n")
    assert api.mutate(repo.root).verdict == "pass"
    marks.unlink()
    assert stop(repo) == {} and not marks.exists()
    repo.write(HOLLOW)
    assert kinds([stop(repo)]) == "block"


@pytest.mark.parametrize(
    "flaw",
    [
        {"test_name.py": None},
        {"test_more.py": TEST.format("total(1, 2)")},
    ],
)
def test_a_receipt_from_mutate_does_not_hide_another_gates_failure(repo, flaw):
    shop(repo, STRONG | flaw)
    assert api.check(repo.root).verdict == "fail"
    assert api.verify_done(repo.root, trust_base=True).verdict == "pass"
    assert kinds([stop(repo)]) == "block"


def test_committing_to_the_trunk_is_no_way_out(repo):
    repo.commit(BASE | {"hollow.toml": CONFIG})
    repo.write({"test_name.py": None})
    assert kinds([stop(repo)]) == "block"
    repo.commit({})
    assert "test_name" in stop(repo)["reason"]
    repo.commit(BASE)
    assert stop(repo) == {}
    repo.commit({"test_name.py": None})
    assert kinds([stop(repo)]) == "block"


@pytest.mark.parametrize("edit", [{"test_name.py": None}, LOOSENED, DELETED])
def test_commits_that_the_remote_lacks_are_part_of_the_change(repo, edit):
    repo.commit(BASE | {"hollow.toml": CONFIG})
    with_origin(repo)
    repo.commit(edit)
    assert kinds([stop(repo)]) == "block"
    repo.commit(BASE | {"hollow.toml": CONFIG})
    repo.git("push", "-q", "origin", "main")
    assert stop(repo) == {}


def test_a_pass_by_ignore_comment_is_pointed_out(repo):
    code = "def total(price, count):\n    return price * count  # hollow: ignore too simple\n"
    shop(repo, STRONG | {"spare.py": code})
    for _ in ("from a run", "from its receipts"):
        assert "to review: spare.py:2" in stop(repo)["systemMessage"]


def test_running_out_of_time_is_no_pass(repo):
    shop(repo, STRONG, 'test-cmd = "sleep ${NAP:-0} && python -m pytest"\n')
    slow = {"NAP": "170"}
    reply = command(repo, "claude", "--time-limit", "12", env=slow)
    assert "Run the command yourself" in reply["reason"]
    assert api.check(repo.root, uncommitted=True).verdict == "pass"
    assert stop(repo, env=slow) == {}


def test_unapproved_checks_are_left_to_a_person(repo):
    repo.start(PROJECT, {})
    message = stop(repo)["systemMessage"]
    assert "unverified" in message and "hollow trust" in message


def test_its_own_errors_never_exit_2(repo):
    shop(repo, {})
    for message in ("not json", "[]", '{"cwd": 1}', '{"cwd": "\\u0000"}'):
        done = repo.hollow("hook", "claude", input=message)
        assert done.returncode == 0 and "unverified" in json.loads(done.stdout)["systemMessage"]
    assert "unverified" in command(repo, "claude", env={"PATH": ""})["systemMessage"]
    assert repo.hollow("hook", "nobody", input="").returncode == 1


def test_uses_the_projects_environment_when_none_is_active(repo, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.delenv("CONDA_DEFAULT_ENV", raising=False)
    shop(repo, STRONG | {".gitignore": ".venv\n__pycache__\n"})
    (repo.root / ".venv").symlink_to(sys.prefix)
    assert stop(repo, env={"PATH": "/usr/bin:/bin"}) == {}


def test_the_documented_settings_are_what_init_writes(repo):
    repo.commit(BASE)
    assert shell(snippets("agents.md", "sh")[0], repo.root).returncode == 0
    assert (repo.root / ".claude/settings.json").read_text() == snippets("agents.md", "json")[0]
    assert "already set up" in init(repo, "--agent", "claude")

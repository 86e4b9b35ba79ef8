"""What is mutated, what is refused, and the flags that choose."""

import json

import pytest
from projects import CONFIG, FEES, mutate, project, with_status


def listed(repo, *words, **options):
    return mutate(repo, "--list", *words, **options)


def files_of(report):
    return sorted({mutant["file"] for mutant in report["mutants"]})


@pytest.mark.parametrize(
    "change",
    [
        {"bank/fees.py": FEES.replace("amount * rate", "(amount*rate)  # tidy")},
        {"bank/fees.py": FEES.replace("rate):", "rate: int) -> int:")},
        {"bank/fees.py": None, "bank/charges.py": FEES},
        {"bank/fees.py": None},
    ],
    ids=["formatting", "annotations", "moved", "deleted"],
)
def test_a_source_change_with_nothing_to_break_passes(repo, change):
    report = mutate(repo.start(CONFIG | {"bank/fees.py": FEES}, change))
    assert (report["verdict"], report["mutants"]) == ("pass", [])


def test_no_source_is_an_error_unless_allowed(repo):
    repo.start(CONFIG, {"README.md": "words", "docs/conf.py": "x = 1"})
    report = mutate(repo)
    assert "--target" in report["error"]["hint"]
    assert [(item["file"], item["reason"]) for item in report["unjudged"]] == [
        ("docs/conf.py", "docs")
    ]
    assert mutate(repo, "--allow-empty")["verdict"] == "pass"


@pytest.mark.parametrize("content", [b"def f(:\n", b"A = '\0'\n"])
def test_a_changed_file_that_does_not_parse_is_an_error(repo, content):
    error = mutate(project(repo, {"bank/broken.py": content}))["error"]
    assert "bank/broken.py" in error["message"]


def test_targets_and_rails_join_the_diff(repo):
    old = {
        "bank/a.py": "A = 1\n",
        "bank/core/b.py": "B = 1\n",
        "bank/core/test_b.py": "",
        "bank/empty.py": "",
    }
    project(repo, base=old)
    rails = {"tickets": [{"id": 1, "rails": ["bank\\core\\**"]}]}
    (repo.root.parent / "rails.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(rails).encode())
    report = listed(repo, "--target", "a.py", "--rails", "../../rails.json", cwd="bank")
    assert files_of(report) == ["bank/a.py", "bank/core/b.py", "bank/fees.py"]
    assert [item["file"] for item in report["unjudged"]] == ["bank/core/test_b.py"]
    for target in ("bank/empty.py", "../rails.json", "pytest.ini", "missing.py"):
        assert listed(repo, "--target", target)["verdict"] == "error"


def test_an_explicit_cap_names_what_it_left_and_the_default_leaves_nothing(repo):
    project(repo, {"bank/many.py": "".join(f"V{n} = {n}\n" for n in range(30))})
    assert len({(m["file"], m["line"]) for m in listed(repo)["mutants"]}) == 31
    capped = listed(repo, "--max", "2")
    assert files_of(capped) == ["bank/fees.py", "bank/many.py"]
    assert [item["kind"] for item in capped["unjudged"]] == ["over-cap"] * 29


def test_only_reruns_one_mutant_by_an_id_that_survives_other_edits(repo):
    wanted = listed(project(repo))["mutants"][-1]["id"]
    repo.commit({"bank/fees.py": "\n    OTHER = 1\n" + FEES})
    assert [mutant["id"] for mutant in mutate(repo, "--only", wanted)["mutants"]] == [wanted]
    assert mutate(repo, "--only", "abc")["error"]["code"] == "unknown-mutant"


def test_min_score_and_fail_fast(repo):
    project(repo, {"bank/idle.py": "def idle(a):\n    return a + a\n"})
    assert mutate(repo, "--max", "2", "--min-score", "50")["verdict"] == "pass"
    assert mutate(repo, "--max", "2", "--min-score", "50.1")["verdict"] == "fail"
    lenient = mutate(repo, "--fail-fast", "--jobs", "1", "--min-score", "0")
    assert (lenient["verdict"], lenient["summary"]["pending"]) == ("pass", 0)
    stopped = mutate(repo, "--fail-fast", "--jobs", "1")
    assert stopped["verdict"] == "fail"
    assert with_status(stopped, "pending")


def test_settings_come_from_a_file_and_flags_win(repo):
    project(repo, base={"hollow.toml": b"\xef\xbb\xbftest-cmd = 'pytest'\r\nmax = 1\r\n"})
    assert repo.report("mutate", cwd="bank")["summary"]["killed"] == 1
    assert listed(repo, "--max", "2")["summary"]["total"] == 2


@pytest.mark.parametrize(
    ("config", "words", "says"),
    [
        ("[tool.hollow]\ntest_cmd = 'x'", [], "Did you mean 'test-cmd'?"),
        ("[tool.hollow]\nmax = 'many'", [], "max"),
        ("[tool.hollow", [], "not valid TOML"),
        ("[[tool.hollow.checks]]\nmax = 1", [], "Move it above [[checks]]"),
        ("[[tool.hollow.checks]]\ncomand = 'x'", [], "Did you mean 'command'?"),
        ("", ["--kills", "x"], "Choose from: any, assertion."),
        ("", ["--operators", "bondary"], "Did you mean 'boundary'?"),
        ("", ["--jobs", "0"], "jobs"),
        ("", ["--no-such-flag"], "--no-such-flag"),
    ],
)
def test_bad_settings_name_the_cause(repo, config, words, says):
    error = listed(project(repo, base={"pyproject.toml": config}), *words)["error"]
    assert says in error["message"] + error["hint"]


def test_a_version_check_is_read_with_the_projects_python(repo, tmp_path):
    (tmp_path / "python").write_text("#!/bin/sh\necho 3 9 1\n")
    (tmp_path / "python").chmod(0o755)
    source = "import sys\nif sys.version_info < (3, 10):\n    A = 1\nelse:\n    A = 2\n"
    project(repo, {"bank/fees.py": source})
    assert {m["line"] for m in listed(repo)["mutants"]} == {5}
    older = listed(repo, env={"PATH": f"{tmp_path}:/usr/bin:/bin"})
    assert {m["line"] for m in older["mutants"]} == {3}


def test_a_change_past_the_limit_on_lines_is_refused(repo):
    files = {f"bank/table{n}.py": "x = 1\n" * 25_001 for n in range(4)}
    assert listed(project(repo, files))["error"]["code"] == "too-many-mutants"

import json
import subprocess

import pytest
import yaml
from projects import mutate, project
from services import Service
from shop import HOLLOW, STRONG, shell, shop, snippets

from hollow import api
from hollow.report.output import FORMATS

# A tested function, a hollow one, and a statement whose mutants all break the import.
MIXED = {
    "bank/fees.py": """
        FIRST = [5][0]
        assert FIRST == 5


        def fee(amount, rate):
            return amount * rate


        def tax(amount):
            return amount + 2
        """,
    "tests/test_fees.py": """
        from bank.fees import fee, tax


        def test_fee():
            assert fee(7, 3) == 21
            tax(1)
        """,
}


def shards(repo, count, *words, **options):
    return [
        mutate(repo, "--shard", f"{index}/{count}", *words, **options)
        for index in range(1, count + 1)
    ]


def saved(folder, reports, encoding="utf-8"):
    files = [folder / f"{number}.json" for number in range(len(reports))]
    for file, report in zip(files, reports, strict=True):
        file.write_text(json.dumps(report), encoding=encoding)
    return files


def without_timings(report):
    return report | {"timings": None}


@pytest.mark.parametrize(
    ("words", "verdict"), [(["--max", "4"], "fail"), (["--max", "4", "--min-score", "10"], "pass")]
)
def test_merged_shards_are_the_unsharded_report(repo, tmp_path, words, verdict):
    whole = mutate(project(repo, MIXED), *words)
    parts = shards(repo, 3, *words)
    assert [part["narrowed"] for part in parts] == ["--shard 1/3", "--shard 2/3", "--shard 3/3"]
    assert all(len(part["mutants"]) < len(whole["mutants"]) for part in parts)
    assert whole["verdict"] == verdict and whole["summary"]["invalid"]
    files = saved(tmp_path, parts[::-1], "utf-8-sig")
    formats = [f"--report={name}:{tmp_path}/whole.{name}" for name in FORMATS]
    merged = repo.report("merge", *files, *formats, cwd="..")
    assert without_timings(merged) == without_timings(whole)
    assert "def tax(amount)" in (tmp_path / "whole.stryker").read_text()


def test_the_floor_is_for_the_whole_and_not_for_each_shard(repo, tmp_path):
    base = {"bank/fees.py": "FIRST = [5][0]\nassert FIRST == 5\n"}
    parts = shards(project(repo, MIXED, base), 2, "--max", "2", "--min-score", "50", "--fail-fast")
    assert [part["verdict"] for part in parts] == ["pass", "fail"]
    assert api.merge(saved(tmp_path, parts), tmp_path).verdict == "pass"


def test_a_shard_without_mutants_runs_nothing(repo, tmp_path):
    command = f"touch {tmp_path}/ran; false"
    assert mutate(project(repo), "--shard", "2/2", command=command)["verdict"] == "pass"
    assert not (tmp_path / "ran").exists()
    assert mutate(repo, "--shard", "1/2", command=command)["verdict"] == "error"
    assert (tmp_path / "ran").exists()


def test_anything_but_the_shards_of_one_run_is_refused(repo, tmp_path):
    first, second = shards(project(repo, MIXED), 2, "--max", "3")

    def refusal(*reports):
        error = api.merge(saved(tmp_path, reports), tmp_path).error
        return error and error.code

    def other(*words, **options):
        return mutate(repo, "--shard", "2/2", "--max", "3", *words, **options)

    assert refusal(first, second) is None
    flaky = second | {
        "verdict": "error",
        "error": {"code": "undetermined", "message": "It could not be judged.", "hint": ""},
        "mutants": [mutant | {"status": "undetermined"} for mutant in second["mutants"]],
    }
    for status, code in (("survived", None), ("killed", "undetermined")):
        others = [mutant | {"status": status} for mutant in first["mutants"]]
        assert refusal(first | {"mutants": others}, flaky) == code
    assert refusal(first) == "missing-shard"
    assert refusal(first, second, second) == "repeated-shard"
    assert refusal(first, other("--list")) == "partial-shard"
    assert refusal(first, second | {"mutants": []}) == "partial-shard"
    assert refusal(first, other(command="false")) == "errored-shard"
    assert refusal(first, second | {"shard": None}) == "not-a-shard"
    assert refusal(first | {"shard": first["shard"] | {"count": 10**20}}) == "not-a-shard"
    assert refusal(first, [1]) == "bad-shard"
    assert api.merge(["absent.json"], tmp_path).error.code == "bad-shard"
    for changed in (
        other("--kills", "assertion"),
        second | {"tree": "0" * 40},
        second | {"base": "0" * 40},
        second | {"shard": second["shard"] | {"version": "0"}},
        second | {"shard": second["shard"] | {"count": 3}},
        second | {"shard": second["shard"] | {"selected": []}},
        second | {"mutants": [], "summary": {}},
    ):
        assert refusal(first, changed) == "mismatched-shards"


@pytest.mark.parametrize("spelling", ["0/2", "3/2", "1", "a/b", "", "1/0"])
def test_a_bad_share_is_refused(tmp_path, spelling):
    assert api.mutate(tmp_path, shard=spelling).error.code == "usage"


def test_the_documented_commands(repo):
    done = shell(snippets("sharding.md", "sh")[0], shop(repo, HOLLOW).root)
    assert done.returncode == 2, done.stdout
    assert "prices.py" in (repo.root / "hollow.html").read_text()


@pytest.mark.parametrize(("tests", "code"), [(HOLLOW, 2), (STRONG, 0)], ids=["hollow", "strong"])
def test_the_documented_matrix(repo, tests, code):
    jobs = yaml.safe_load(snippets("sharding.md", "yaml")[0])["jobs"]
    service = Service(shop(repo, tests))
    service.check_out(service.merge, depth=0, branches=True)

    def run(job, context):
        steps = [step for step in jobs[job]["steps"] if "name" not in step]
        return service.run_steps(steps, service.pull_request(), context, install=True)

    numbers = jobs["shard"]["strategy"]["matrix"]["shard"]
    for number in numbers:
        run("shard", {"matrix.shard": str(number), "strategy.job-total": str(len(numbers))})
    done = run("merge", {})
    assert done.returncode == code, done.stdout


@pytest.mark.tools
def test_actionlint_accepts_the_matrix(tmp_path):
    (tmp_path / "matrix.yml").write_text(snippets("sharding.md", "yaml")[0])
    done = subprocess.run(["actionlint", "matrix.yml"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout

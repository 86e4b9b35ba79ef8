"""Coverage files and the last `mutate` run."""

import json
import os
import subprocess
import sys
import time

import pytest

from hollow.errors import HollowError
from hollow.lab import store
from hollow.model import Listing, MutantResult, Report

PRICES = "src/shop/prices.py"
HITS = {1: 1, 2: 1, 3: 1, 5: 0, 6: 0, 9: 0}


def lcov(name=PRICES, hits=HITS):
    rows = "".join(f"DA:{line},{count}\n" for line, count in hits.items())
    return f"TN:\nSF:{name}\n{rows}end_of_record\n"


def outcome(report):
    return report.summary.score, {each.kind: each.evidence for each in report.candidates}


HALF = (50, {"raise": "not-run"})
UNSCORED = (None, {"raise": "unknown", "none-path": "unknown"})


@pytest.mark.parametrize("options", [[], ["--branch"]])
def test_every_format_that_coverage_py_writes(shop, run, options):
    shop.write({"drive.py": "from src.shop.prices import price\nprice(None)\n"})
    for words in (["run", *options, "drive.py"], ["xml"], ["json"], ["lcov"]):
        subprocess.run([sys.executable, "-m", "coverage", *words], cwd=shop.root, check=True)
    for name in (".coverage", "coverage.xml", "coverage.json", "coverage.lcov"):
        assert outcome(run(coverage=[name])) == HALF, name


def test_istanbul(shop, run):
    starts = {str(line): {"start": {"line": line}} for line in HITS}
    shop.write({"c.json": json.dumps({f"/ci/{PRICES}": {"statementMap": starts, "s": HITS}})})
    assert outcome(run(coverage=["c.json"])) == HALF


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (f"./{PRICES}", HALF),
        (f"/home/runner/work/shop/{PRICES}", HALF),
        ("C:\\work\\src\\shop\\prices.py", HALF),
        ("shop\\prices.py", HALF),
        ("/app/shop/prices.py", HALF),
        ("/env/lib/site-packages/shop/prices.py", HALF),
        ("/env/lib/site-packages/other/prices.py", UNSCORED),
        ("/home/me/other/prices.py", UNSCORED),
        ("other/prices.py", UNSCORED),
    ],
)
def test_paths_from_elsewhere(shop, run, name, expected):
    shop.write({"lcov.info": ("\ufeff" + lcov(name)).replace("\n", "\r\n").encode()})
    assert outcome(run(coverage=["lcov.info"])) == expected


def test_a_namesake_does_not_lend_its_coverage(shop, run):
    shop.write({"tests/shop/prices.py": "", "a": lcov("/ci/tests/shop/prices.py")})
    shop.write({"b": lcov("shop/prices.py")})
    report = run(coverage=["a", "b"])
    assert outcome(report) == UNSCORED
    assert sum("matches none" in note for note in report.notes) == 2


def test_several_files_add_up(shop, run):
    shop.write({"a": lcov(), "b": lcov(hits=HITS | {3: 0, 6: 2})})
    assert outcome(run(coverage=["a", "b"])) == (100, {})


@pytest.mark.parametrize(
    "content",
    [
        *("", "hello", "<coverage", "{}", '{"a": 1}', "SF:a\nDA:x,1"),
        '{"a": {"statementMap": {"0": {"start": {"line": 1e999}}}}}',
        pytest.param('{"a":' * 10**5, id="deep"),
    ],
)
def test_a_file_that_is_not_coverage_is_an_error(shop, run, content):
    shop.write({"c": content})
    with pytest.raises(HollowError, match="Cannot read coverage"):
        run(coverage=["c"])


def test_coverage_older_than_the_source_is_stale(shop, run):
    shop.write({"c": lcov()})
    os.utime(shop.root / "c", (time.time() - 60,) * 2)
    report = run(coverage=["c"], min_score=10.0)
    assert (outcome(report), report.verdict) == (UNSCORED, "error")
    assert "stale" in report.notes[0]


@pytest.mark.parametrize("line", [4, 40])
def test_coverage_of_lines_that_hold_no_code_is_stale(shop, run, line):
    shop.write({"c": lcov(hits=HITS | {line: 1})})
    assert outcome(run(coverage=["c"])) == UNSCORED


@pytest.mark.parametrize(
    ("other", "floor", "verdict"),
    [
        ("", 50.0, "pass"),
        ("", 50.1, "fail"),
        ("raise KeyError", 50.0, "error"),
        ("raise KeyError", 33.0, "pass"),
        ("def (:", 50.0, "error"),
    ],
)
def test_a_floor_passes_only_if_unmeasured_code_cannot_sink_it(shop, run, other, floor, verdict):
    shop.write({"other.py": other, "c": lcov()})
    assert run(coverage=["c"], min_score=floor).verdict == verdict


def test_a_missing_guard_is_listed_even_where_tests_run_it(repo, run):
    repo.commit({"a.py": "def f(request):\n    eval(request.body)\n"})
    repo.write({"c": lcov("a.py", {1: 1, 2: 1})})
    assert outcome(run(coverage=["c"])) == (100, {"request-to-eval": "ran"})


def store_run(repo, *verdicts):
    """A run in which the None path is asserted, with these verdicts for the raise."""
    texts = dict.fromkeys(["id", "operator", "function", "original", "mutated", "patch"], "")
    rest = {"file": PRICES, "column": 1, "end_column": 2, **texts}
    rows = [(3, "killed", "assertion"), *((6, *verdict) for verdict in verdicts)]
    listing = Listing(language="python", text=(repo.root / PRICES).read_text(), changed_lines=[])
    report = Report(
        gate="mutate",
        verdict="fail",
        headline="",
        head=repo.git("rev-parse", "HEAD"),
        mutants=[MutantResult(line=n, end_line=n, status=s, reason=r, **rest) for n, s, r in rows],
        listings={PRICES: listing},
    )
    store.save(repo.root, "last", report)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([("killed", "assertion")], (100, {})),
        ([("killed", "exception")], (50, {"raise": "ran"})),
        ([("survived", "not-asserted")], (50, {"raise": "ran"})),
        ([("killed", "assertion"), ("survived", "unknown")], (50, {"raise": "ran"})),
        ([("survived", "not-covered")], HALF),
        ([("invalid", "syntax")], (100, {"raise": "unknown"})),
    ],
)
def test_mutants_tell_asserted_from_only_ran(shop, run, verdicts, expected):
    store_run(shop, *verdicts)
    assert outcome(run()) == expected


def test_a_survivor_outweighs_coverage(shop, run):
    store_run(shop, ("survived", "not-asserted"))
    shop.write({"c": lcov(hits=dict.fromkeys(HITS, 1))})
    assert outcome(run(coverage=["c"])) == (50, {"raise": "ran"})


@pytest.mark.parametrize("edited", [PRICES, "tests/test_prices.py"])
def test_a_run_is_stale_after_an_edit(shop, run, edited):
    store_run(shop, ("killed", "assertion"))
    file = shop.root / edited
    file.write_text(file.read_text().replace("0", "1"))
    os.utime(file, (time.time() + 1,) * 2)
    assert outcome(run()) == UNSCORED


def test_a_run_is_stale_after_a_test_is_deleted(shop, run):
    store_run(shop, ("killed", "assertion"))
    shop.write({"tests/test_prices.py": None})
    assert outcome(run()) == UNSCORED

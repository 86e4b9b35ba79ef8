"""`hollow weakened` as people run it: verdicts, waivers and files that are hard to read."""

import pytest

FILE = "tests/test_shop.py"
ONE = "from shop import price\n\ndef test_one():\n    assert price(1) == 5\n"
TWO = ONE + "\ndef test_two():\n    assert price(2) == 10\n"
LOOSE = ONE.replace(" == 5", "")


def outcome(repo, *words):
    report = repo.report("weakened", *words)
    return report["verdict"], [(each["level"], each["kind"]) for each in report["findings"]]


def test_a_finding_names_the_place_and_both_assertions(repo):
    report = repo.start({FILE: ONE}, {FILE: LOOSE}).report("weakened")
    (found,) = report["findings"]
    assert report["verdict"] == "fail"
    assert (found["file"], found["line"], found["subject"]) == (FILE, 4, f"{FILE}::test_one")
    assert "`assert price(1) == 5` became `assert price(1)`" in found["message"]


def test_review_fails_only_when_strict(repo):
    repo.start({FILE: ONE}, {FILE: ONE.replace("5", "6")})
    assert outcome(repo) == ("pass", [("review", "expected-changed")])
    assert outcome(repo, "--strict") == ("fail", [("fail", "expected-changed")])


def test_uncommitted_work_is_judged_on_request(repo):
    repo.start({FILE: ONE}, {}).write({FILE: None})
    assert repo.report("weakened")["error"]["code"] == "dirty"
    assert outcome(repo, "--uncommitted") == ("fail", [("fail", "test-deleted")])


@pytest.mark.parametrize(
    ("trailer", "levels"),
    [
        (f"{FILE}::test_two bulk prices moved to billing", ["waived"]),
        ("test_two: bulk prices moved to billing", ["waived"]),
        ("tests/ -- bulk prices moved to billing", ["waived"]),
        ("bulk prices moved to billing", ["waived"]),
        ("test_two", ["fail", "review"]),
        ("", ["fail", "review"]),
        ("test_one bulk prices moved to billing", ["fail", "info"]),
    ],
)
def test_a_trailer_waives_what_it_names_if_it_gives_a_reason(repo, trailer, levels):
    repo.start({FILE: TWO}, {}).commit({FILE: ONE}, f"Drop a test\n\nHollow-Allow: {trailer}")
    found = repo.report("weakened")["findings"]
    assert [each["level"] for each in found] == levels
    assert (found[0]["hint"] == "bulk prices moved to billing") == (levels == ["waived"])


def test_a_trailer_without_a_target_covers_only_its_commit(repo):
    repo.start({FILE: TWO}, {FILE: ONE}).commit({"README": "x"}, "Docs\n\nHollow-Allow: a typo")
    assert outcome(repo) == ("fail", [("fail", "test-deleted"), ("info", "waiver-unused")])


@pytest.mark.parametrize(("in_base", "level"), [(False, "waived"), (True, "fail")])
def test_a_comment_waives_only_in_the_change_that_adds_it(repo, in_base, level):
    comment = ("():", "():  # hollow: allow the price now varies")
    repo.start({FILE: ONE.replace(*comment) if in_base else ONE}, {FILE: LOOSE.replace(*comment)})
    assert outcome(repo)[1] == [(level, "assertion-loosened")]


@pytest.mark.parametrize(
    ("comment", "trailer", "verdict"),
    [("  # hollow: allow it used to crash", "", "fail"), ("", "test_one prices moved", "pass")],
)
def test_a_test_that_another_only_seems_to_replace_is_waived_as_a_deletion(
    repo, comment, trailer, verdict
):
    other = f"from shop import price\n\ndef test_empty():{comment}\n    price(0)\n"
    repo.start({FILE: ONE}, {}).commit({FILE: other}, f"Swap\n\nHollow-Allow: {trailer}")
    assert outcome(repo)[0] == verdict


@pytest.mark.parametrize("names", [[], ["test_one"], ["test_two"], ["test_one", "test_two"]])
def test_each_test_that_one_seems_to_replace_needs_its_own_waiver(repo, names):
    other = "from shop import price\n\ndef test_empty():\n    price(0)\n"
    trailers = "".join(f"\nHollow-Allow: {name} prices moved" for name in names)
    repo.start({FILE: TWO}, {}).commit({FILE: other}, f"Swap\n{trailers}")
    levels = [level for level, _ in outcome(repo)[1]]
    assert levels == ["waived" if name in names else "fail" for name in ("test_one", "test_two")]


@pytest.mark.parametrize(
    ("path", "broken"), [(FILE, "def test_one(:\n"), ("pytest.ini", "[pytest\n")]
)
def test_an_unreadable_file_is_an_error(repo, path, broken):
    report = repo.start({FILE: ONE}, {path: broken}).report("weakened")
    assert report["verdict"] == "error"
    assert path in report["error"]["message"]


def test_what_cannot_be_compared_is_listed(repo):
    repo.start({FILE: "def ("}, {FILE: ONE})
    repo.commit({"tests/data/bad.py": "def ("})
    report = repo.report("weakened")
    assert report["verdict"] == "pass"
    assert [(each["file"], each["kind"]) for each in report["unjudged"]] == [(FILE, "unreadable")]


@pytest.mark.parametrize(("text", "verdict"), [(ONE, "pass"), (LOOSE, "fail")])
def test_a_file_as_windows_saves_it(repo, text, verdict):
    saved = f"# café\n{text}".rstrip().replace("\n", "\r\n").encode("utf-8-sig")
    assert outcome(repo.start({FILE: ONE}, {FILE: saved}))[0] == verdict


def test_tests_that_are_left_out_are_named(repo):
    repo.start({FILE: ONE, "tests/shop.rb": "a"}, {FILE: LOOSE, "tests/shop.rb": "b"})
    report = repo.report("weakened", "--exclude", FILE)
    assert report["headline"] == "Passed: no weakening found; 2 files not judged."
    assert [each["kind"] for each in report["unjudged"]] == ["other-language", "out-of-scope"]


def test_a_file_name_that_is_not_utf8(repo):
    name = "tests/test_caf\udce9.py"
    assert outcome(repo.start({name: ONE}, {name: LOOSE}))[0] == "fail"


def test_a_no_break_space_inside_an_f_strings_braces(repo):
    test = ONE + "    try:\n        price(0)\n    except Exception:\n"
    test += "        raise Failed(f\"{'\xa0'.join('ab')}\")\n"
    assert outcome(repo.start({FILE: test}, {FILE: test.replace(" == 5", "")}))[0] == "fail"


def test_a_list_of_pytest_options_may_hold_anything(repo):
    options = {"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = [[]]\n"}
    assert outcome(repo.start({FILE: ONE}, options))[0] == "pass"


def test_nesting_that_would_crash_the_parser_is_refused(repo):
    repo.start({FILE: ONE}, {FILE: f"{ONE}    x = {'[' * 10**5}{']' * 10**5}\n"})
    assert "too many nested" in repo.report("weakened")["error"]["message"]

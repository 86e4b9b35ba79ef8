"""Which unnoticed mutants may share a run. A line's edit is the part between bars."""

import pytest

from hollow.lab import observation
from hollow.lab.grouping import fixed_in, grouped, suspect_of, with_stand_ins
from hollow.lab.observation import Failure, Observation
from hollow.lab.process import Exit
from hollow.lab.reach import Reach
from hollow.lab.screening import Unnoticed
from hollow.model import Edit, Mutant

AT_IMPORT = {"kind": "early", "in_function": False}
UNREACHED = {"kind": "nothing", "tests": ""}
TRIED = {"complete": True}
ROW = AT_IMPORT | {"operator": "array-literal-shrink"}
LOCAL_ROW = {"operator": "array-literal-shrink"}
NUMBER = AT_IMPORT | {"operator": "off-by-one"}
APART = {"scope": "elsewhere", "operator": "another"}
MIRROR = {"scope": "elsewhere"}


def suspect(code, line=1, **facts):
    facts = {"file": "a.py", "scope": "f", "operator": "", "kind": "tests", "tests": "t"} | facts
    above = "unrelated = LIMIT\n" * (line - 1)
    before, edited, after = code.split("|")
    start = len(above + before)
    edit = Edit(facts["file"], start, start + len(edited), b"")
    statement = facts.get("statement", len(above))
    mutant = Mutant(f"{line}{code}", facts["operator"], edit, line, facts["scope"], statement)
    reach = Reach(facts["kind"], list(facts["tests"]), facts.get("in_function", True))
    screened = Unnoticed(
        set(facts["tests"]),
        facts.get("complete", False),
        frozenset(facts.get("diverts", ())),
        frozenset(facts.get("unsure", ())),
    )
    content = above + before + edited + after + facts.get("below", "\nLIMIT := yield\n")
    return suspect_of(mutant, reach, screened, content.encode())


@pytest.mark.parametrize(
    ("first", "its", "second", "theirs", "clash"),
    [
        ("f(|1|)", {}, "g(|2|)", {}, True),
        ("f(|1|)", {}, "g(|2|)", APART, False),
        ("f(|1|)", {}, "g(|2|)", {"operator": "another"}, True),
        ("f(|1|)", {}, "g(|2|)", {"operator": "another", "file": "b.py"}, False),
        ("f(|1|)", {}, "g(|2|)", MIRROR, True),
        ("f(|1|)", TRIED, "g(|2|)", MIRROR, False),
        ("LOW = |1|", NUMBER, "HIGH = |9|", NUMBER | MIRROR, False),
        ("LOW = |1|", AT_IMPORT | {"scope": ""}, "g(|2|)", {}, False),
        ("def f(a=|1|):", AT_IMPORT, "if |a|:", {}, True),
        ("LIMIT = |5|", {}, "f(|1,\n2|, LIMIT)", APART, True),
        ("f(|1|)", {}, "g(|2|)", {"tests": "u"}, False),
        ("f(|1|)", TRIED, "g(|2|)", {}, True),
        ("f(|1|)", TRIED, "g(|2|)", TRIED, False),
        ("f(|1|)", TRIED, "g(|2|)", TRIED | {"statement": 0}, True),
        ("f(|1|)", TRIED, "g(|2|)", TRIED | {"statement": 0, "file": "b.py"}, False),
        ("f(|1|)", TRIED | {"diverts": ["f3:3:a.py"]}, "g(|2|)", TRIED, True),
        ("f(|1|)", TRIED | {"diverts": ["f4:4:a.py"]}, "g(|2|)", TRIED, False),
        ("self.depth += |1|", TRIED, "self.depth -= |1|", TRIED, True),
        ("self.depth += |1|", TRIED, "self.width -= |1|", TRIED, False),
        ("self.depth += |1|", TRIED, "self.depth -= |1|", UNREACHED, False),
        ("|seen.add(x)|", TRIED, "|del seen[x]|", TRIED, True),
        ("LIMIT = |5|", AT_IMPORT, "if x |>| LIMIT:", APART, True),
        ("LIMIT = |5|", AT_IMPORT, "if LIMIT |<| x:", APART | {"file": "b.py"}, True),
        ("LIMIT = |5|", AT_IMPORT, "if x |>| OTHER:", APART, False),
        ("LIMIT = |5|", AT_IMPORT, "if x |>| OTHER:", APART | {"below": ""}, False),
        ("LIMIT = |5|", AT_IMPORT, "if x |>| LIMIT:", APART | {"below": ""}, True),
        ("LIMIT = |5|", AT_IMPORT, "if x |>| LIMIT:", APART | UNREACHED, False),
        ("LIMIT = |5|", {}, "if x |>| LIMIT:", APART, True),
        ("LIMIT = |5|", {}, "if x |>| LIMIT:", APART | {"file": "b.py"}, False),
        ("export const LIMIT = |5|", AT_IMPORT, "if (x |>| LIMIT) {", APART, True),
        ("LIMIT = |5|", {}, "LIMIT = |6|", APART, False),
        ("def fee(a=|1|):", AT_IMPORT, "return fee() |+| 1", APART, True),
        ("if |a|:", {}, "elif |b|:", {}, False),
        ("if(|a|):", {}, "if |b|:", {}, False),
        ("if |a|:", {}, "if (c := |b|):", {}, True),
        ("if |a|:", {}, "g(|b|)", {}, True),
        ("LOW = |1|", NUMBER, "HIGH = |9|", NUMBER, True),
        ("LOW = |1|", NUMBER, "HIGH = |9|", AT_IMPORT, False),
        ("LOW = |1|", AT_IMPORT, "HIGH = |9|", AT_IMPORT, False),
        ("A = [|1,|", ROW, "|A,|]", ROW | {"statement": 0}, False),
        ("A = [|1,|", ROW, "B = [|A,|]", ROW, False),
        ("A = [|1,|", ROW, "|2|]", NUMBER | {"statement": 0}, True),
        ("A = [|1,|", LOCAL_ROW, "|2,|]", LOCAL_ROW, True),
        ("return [|1|],", LOCAL_ROW | TRIED, "[|2|]", LOCAL_ROW | TRIED | {"statement": 0}, True),
    ],
)
def test_clashes(first, its, second, theirs, clash):
    one, other = suspect(first, 1, **its), suspect(second, 3, **theirs)
    assert (one.clashes_with(other), other.clashes_with(one)) == (clash, clash)


@pytest.mark.parametrize(("second", "clash"), [("[1,|2,|3]", True), ("[1,2|,|3]", False)])
def test_edits_that_touch_clash(second, clash):
    one, other = suspect("[|1,|2,3]", **ROW), suspect(second, **ROW)
    assert (one.clashes_with(other), other.clashes_with(one)) == (clash, clash)


@pytest.mark.parametrize(
    ("facts", "site", "reached", "failed", "undisturbed"),
    [
        ({"tests": "tu"}, "f", "tuv", "", True),
        ({"tests": "tu"}, "f", "tu", "", True),
        ({"tests": "tu"}, "u", "tu", "", True),
        ({"tests": "tu"}, "f", "t", "", False),
        ({"tests": "tu"}, "f", "t", "u", True),
        ({"tests": "t"}, "f", "", "t", True),
        ({"tests": "tu", "unsure": "u"}, "f", "t", "", True),
        ({"tests": "tu", "unsure": "tu"}, "f", "", "", False),
        (UNREACHED, "f", "", "", True),
        (UNREACHED, "f", "t", "", False),
        (UNREACHED, "f", "t", "t", True),
        (UNREACHED, "u", "t", "", True),
    ],
)
def test_a_shared_run_must_reach_a_member_as_it_is_reached_alone(
    facts, site, reached, failed, undisturbed
):
    site += "1:1:a.py"
    seen = Observation(
        Exit("exited", 0, 0, 0),
        sites={"a.py": [site]},
        tests={name: observation.TestRun(0, hits={site: 1}) for name in reached},
        failures=[Failure(name, "assertion", "") for name in failed],
    )
    assert suspect("f(|1|)", **facts).is_undisturbed(seen) is undisturbed


@pytest.mark.parametrize(
    ("code", "facts", "others", "stand_ins"),
    [
        ("f(|2|)", UNREACHED, UNREACHED, [1]),
        ("f(|2|)", UNREACHED, UNREACHED | {"file": "b.py"}, [0, 0]),
        ("f(|2|)", UNREACHED, UNREACHED | {"statement": 1}, [0, 0]),
        ("f(|2|)", {}, {}, [0, 0]),
        ("f(|(yield)|)", UNREACHED, UNREACHED, [0, 0]),
    ],
)
def test_one_unreached_mutant_stands_for_its_statement(code, facts, others, stand_ins):
    found = with_stand_ins([suspect("|f|(1)", **facts), suspect(code, **others)])
    assert [len(one.stands_for) for one in found] == stand_ins


def test_the_hardest_to_place_go_first_and_the_unreached_last():
    unreached = suspect("a(|1|)", 1, **UNREACHED)
    left, right = suspect("b(|1|)", 2, tests="t"), suspect("c(|1|)", 3, tests="u")
    both, free = suspect("d(|1|)", 4, tests="tu"), suspect("e(|1|)", 5, tests="v")
    groups = grouped([free, both, right, left, unreached])
    assert groups == [[both, free, unreached], [left, right]]


def test_one_clash_keeps_a_mutant_out_of_a_group():
    first, free, last = (suspect("f(|1|)", n, tests=t) for n, t in [(1, "t"), (2, "u"), (3, "t")])
    second = suspect("f(|1|)", 4, tests="u")
    assert grouped([first, free, last, second]) == [[first, free], [last, second]]


def test_only_what_ran_at_import_is_fixed_in_a_run():
    group = [suspect("A = |1|", **AT_IMPORT), suspect("f(|1|)", tests="u")]
    assert fixed_in(group) == {("a.py", "t")}

import shlex

from report.samples import FILE, TEST, crowd, discount, failure, mutant, report

from hollow.model import Finding, Unjudged
from hollow.report.detail import show_mutant

AT_80_COLUMNS = """\
src/shop/prices.py  3 survived

  src/shop/prices.py:8  boundary  7be2a90f  never-differed
    - if price < 0:
    + if price <= 0:
               ^^
    `price < 0` only saw price = 200; no test has price == 0.

  src/shop/prices.py:9  remove-raise  19f3c7d2  not-covered
    - raise ValueError("negative price")
    + pass
    No test ran this code.

  src/shop/prices.py:12  arithmetic-swap  c41d09be  not-asserted
    - return price - price * percent / 100
    + return price + price * percent / 100
                   ^
    In test_returns_a_number, apply_discount(200, 10) returned 220.0 instead of
    180.0.
    Check that this is the intended value, then assert it:
      assert apply_discount(200, 10) == 180.0

src/shop/prices.py  1 undetermined

  src/shop/prices.py:16  boundary  e07a44c8  flaky
    - return sum(item["price"] for item in items)
    + return sum(item["XX"] for item in items)
                       ^^
    The tests gave different answers on the same code.

fail: assertion-loosened (weakened)
  tests/test_prices.py:7  test_returns_a_number: An equality became a check of
    the type.
    Restore the assertion.

waived: test-deleted (weakened)
  test_legacy was deleted.
    Waived because: the feature is gone

info: only-exceptions (mutate)
  src/shop/prices.py:16  Its mutants died only by exceptions: it runs, but
    nothing checks it.

Risky edges
  src/shop/prices.py:9  error-path  high risk, in apply_discount, no test runs
    it
    Raises ValueError.

Ignore comments that this change adds
  src/shop/prices.py:3  only a name

Not judged
  only deleted: src/shop/cart.py:4,30
  another language: native/fast.c

Mutants: 3 survived, 1 killed, 1 invalid, 1 undetermined, 1 not run; score 25%
Suppressed: 1 logging, 1 ignore-comment
Runner: pytest
More: hollow show 7be2a90f, or any other id
Note: scratch.txt is untracked and was left out.

FAIL: 3 of 4 mutants survived
"""


def test_the_whole_report_at_80_columns(shown, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert shown(discount()) == (AT_80_COLUMNS, "")


def test_a_pipe_gets_whole_sentences(shown):
    assert "apply_discount(200, 10) returned 220.0 instead of 180.0.\n" in shown(discount()).out


def test_colour_marks_the_edit_and_leaves_markup_alone(shown, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    out = shown(report(mutants=[mutant("<", "<=", source="a[bold] < b[/i]  # :smile:")])).out
    assert "a[bold] \x1b[1;32m<=\x1b[0m b[/i]  # :smile:\n" in out


def test_carets_allow_for_wide_characters(shown):
    out = shown(report(mutants=[mutant("<", ">", source="価格 < 0")])).out
    assert "    + 価格 > 0\n           ^\n" in out


def test_verbose_lists_what_is_otherwise_counted(shown):
    quiet, verbose = shown(discount()), shown(discount(), verbose=True)
    for text in ("5d80e6a1", "test_cap", "88b1f0d3", "f2c95b17", "a log call"):
        assert text in verbose.out
        assert text not in quiet.out
    assert verbose.err == "Timings: baseline 1.25 s\n"


def test_a_list_shows_every_mutant_and_a_run_cut_short_counts_them(shown):
    pending = [mutant("min", "max", id=f"id{number}", status="pending") for number in range(50)]
    listed = shown(report(verdict="pass", mutants=pending)).out
    assert all(f"  {result.id}\n" in listed for result in pending)
    cut_short = shown(report(verdict="error", mutants=pending)).out
    assert "50 not run" in cut_short
    assert "id7" not in cut_short


def test_no_survivor_is_left_out(shown):
    assert shown(crowd(200)).out.count(f"{FILE}:8  boundary") == 200


def test_long_lists_say_how_much_they_leave_to_verbose(shown):
    many = report(
        unjudged=[Unjudged(file=f"v/{n}.py", kind="out", reason="vendored") for n in range(32)],
        findings=[Finding(gate="g", kind="k", level="info", message=f"m{n}") for n in range(8)],
    )
    out = shown(many).out
    assert "and 2 more, which --verbose lists" in out
    assert "and 3 more, which --verbose lists" in out
    everything = shown(many, verbose=True).out
    assert "v/31.py" in everything
    assert "m7" in everything


def test_an_error_is_cause_then_fix_on_stderr(shown):
    assert shown(failure()) == ("", "error: The tree is dirty:\n  a.py\nfix: Commit it.\n")


def test_show_gives_the_diff_the_witness_and_the_commands(capsys):
    whole = discount()
    show_mutant(whole, whole.mutants[0])
    lines = capsys.readouterr().out.splitlines()
    for expected in (
        "       percent = min(percent, 50)",
        "  +    return price + price * percent / 100",
        "  mutated   220.0",
        "    assert apply_discount(200, 10) == 180.0",
        f"  {TEST}",
        "  hollow mutate --test-cmd 'pytest -q' --only c41d09be",
        "  hollow show c41d09be --patch | git apply",
    ):
        assert expected in lines


def test_show_quotes_the_id_for_a_shell(capsys):
    show_mutant(report(rerun="hollow mutate"), mutant("min", "max", id="a b;$(c)"))
    rerun = next(line for line in capsys.readouterr().out.splitlines() if "--only" in line)
    assert shlex.split(rerun) == ["hollow", "mutate", "--only", "a b;$(c)"]


def test_show_is_offered_only_for_a_run_that_it_can_look_up(shown):
    assert "hollow show m00000" in shown(crowd(1)).out
    unstored = report(gate="verify", mutants=crowd(1).mutants)
    for page in (shown(unstored).out, shown(unstored, "html:-").out):
        assert "m00000" in page
        assert "hollow show" not in page

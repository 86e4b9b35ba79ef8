import sys

import pytest
from languages.python.surveying import judged, mutants, mutated, survey

from hollow.errors import HollowError
from hollow.languages.python import mutator

SILENT = [
    ("logging", "import logging\nlog = logging.getLogger(__name__)\nlog.debug('%s', a + 1)"),
    ("logging", "if n > 3:\n  self._logger.warning('many')\nelse:\n  LOG.info('few')"),
    ("logging", "from logging import info\ninfo('a')"),
    ("docstrings", "def f():\n  'Add up.'"),
    ("annotations", "def f(a: 'int | None') -> Literal[1]: pass"),
    ("annotations", "T = TypeVar('T', covariant=True)\nclass A(Generic[T]):\n  size: int"),
    ("annotations", "import typing as t\nPair = t.Tuple[int, 'A']\nId = int | str\ntype B = 1"),
    ("annotations", "@t.overload\ndef f(a=1): ...\n@final\nclass A: pass"),
    ("type-checking", "import typing as t\nif t.TYPE_CHECKING:\n  x = 1"),
    ("type-checking", "TYPE_CHECKING = False"),
    ("other-release", "import numpy as np\nif np.__version__ < '2':\n  raise Old"),
    ("main-guard", "if '__main__' == __name__:\n  if a:\n    main()"),
    ("module-metadata", "__all__ = ['a']\n__all__.append('b')\n__version__ = '1'"),
    ("no-cover", "def f(a=1):  # pragma: no cover\n  return 2"),
    ("abstract", "class A(ABC):\n  @abc.abstractmethod\n  def f(self): return 1"),
    ("abstract", "def f(a=1):\n  raise NotImplementedError"),
    ("unreachable", "assert_never(a)"),
    ("other-platform", "import sys\nif sys.platform.startswith('plan9') and a:\n  x = 1"),
    ("other-platform", "from sys import version_info\nif version_info[:2] < (3, 8):\n  x = 1"),
    ("import-fallback", "try:\n  import tomllib\nexcept ImportError:\n  import tomli"),
    ("import-fallback", "try:\n  import a\nexcept ImportError:\n  a = None\n  HAS_A = False"),
    ("unused-defaults", "def f(self, protocol=0, *, deep=True):\n  pass"),
    ("tuning-values", "READ_TIMEOUT = 30\nbufferSize = 64 * 1024\ndef f(poll_interval=0.5): pass"),
    ("caching", "from functools import lru_cache\n@lru_cache(maxsize=8)\ndef f(): pass"),
]
PARTLY = [
    ("message-wording", "raise ValueError(f'bad {a + 1}')", ["pass"]),
    ("message-wording", "raise ValueError('bad %s' % a)", ["pass"]),
    ("message-wording", "p.add(help='the name')", ["pass"]),
    ("stack-level", "warn(a, stacklevel=2)", ["pass"]),
    ("tuning-values", "time.sleep(2)", ["pass"]),
    ("annotations", "from typing import cast\ncast('A', b)", ["from typing import cast\npass"]),
]


@pytest.mark.parametrize(("rule", "code", "left"), [(*case, []) for case in SILENT] + PARTLY)
def test_a_rule_drops_and_records_until_it_is_switched_off(rule, code, left):
    found = survey(code)
    assert mutated(code) == left
    assert {record.rule for record in found.suppressed} == {rule}
    assert not found.unjudged
    assert len(mutants(code, rules_off=[rule])) > len(left)


ENUM = "from enum import Enum, auto\nclass A(Enum):\n  ON = {}\n"
CHECK = "def f(a):\n  if a is None: return\n  {}"
HELPER = "def refuse(code, why):\n  {}\nrefuse(1, {}'it is too long')"
RELEASE = "import django\nif {}:\n  f()\nelse:\n  {}"
JOINED = "def f(a):\n  names = ', '.join(a)\n  {}"
SOME = [
    ("other-release", RELEASE.format("DJANGO_50", "raise Old"), "else:\n  pass"),
    ("other-release", RELEASE.format("django.VERSION >= (5, 0)", "raise Old"), "if True:"),
    ("constant-keys", "a.sort(key=lambda x: x.name if by_name else 7)", "else 8"),
    ("constant-keys", "def f(x):\n  return x.a, x.b if on else 7\nsorted(a, key=f)", "else 8"),
    ("message-wording", JOINED.format("raise Unknown(f'not in {names}')"), "XX, "),
    ("enum-labels", ENUM.format("'on'"), "'XXon'"),
    ("enum-labels", ENUM.format("auto()"), "ON = None"),
    ("plain-objects", CHECK.format("a.close()"), "if not a:"),
    ("plain-objects", CHECK.format("a()"), "if not a:"),
    ("plain-objects", CHECK.format("with a: g()"), "if not a:"),
    ("message-wording", HELPER.format("raise Refusal(code, why)", ""), "XXit"),
    ("message-wording", HELPER.format("warnings.warn(why)", "why="), "XXit"),
]


@pytest.mark.parametrize(("rule", "code", "edit"), SOME)
def test_a_rule_drops_one_edit_until_it_is_switched_off(rule, code, edit):
    assert not any(edit in made for made in mutated(code))
    assert any(edit in made for made in mutated(code, rules_off=[rule]))


def test_every_rule_is_tested():
    assert {case[0] for case in SILENT + PARTLY + SOME} == set(mutator.NOISE_RULES)


@pytest.mark.parametrize(
    "code",
    [
        "catalog.info(a)",
        "self.log.append(a)",
        "x = math.log(a)",
        "warnings.warn(a)",
        "print('the total is', a)",
        "MAX_RETRIES = 3",
        "timeout = 0",
        "timeout = -1",
        "timeout_count = 3",
        "raise Refusal('no-stock', 404)",
        "def f():\n  message = 'Hello there'\n  return message",
        "age: Annotated[int, Field(gt=0)]",
        "try:\n  load()\nexcept ImportError:\n  ready = False",
        "try:\n  import a\nexcept ImportError:\n  a = Fallback(2)",
        ENUM.format("'enabled'"),
        ENUM.format("'on'") + "x = A.ON.value",
        ENUM.format("'on'") + "x = A(text)",
        ENUM.format("'on'").replace("(Enum)", "(str, Enum)"),
        "def f(a=1):\n  return f'{a}'",
        "def f(a=1):\n  return g(**locals())",
        "def f(user=Depends(login)):\n  g()",
        "@route\ndef f(page=1):\n  g()",
        "g = lambda a=1: a",
        CHECK.format("g(a)"),
        CHECK.format("a.strip()"),
        CHECK.format("a.save(a[0])"),
        CHECK.format("return a() if callable(a) else a"),
        HELPER.format("return why", ""),
        JOINED.format("return names"),
        RELEASE.format("DJANGO_50", "g()"),
        RELEASE.format("PLAN_2", "raise Refused"),
        RELEASE.format("DJANGO_50 and a", "raise Refused"),
        "a.sort(key=lambda x: 1 if x.late else 0)",
        "def f(x):\n  late = x.late\n  return x.a if late else 7\nsorted(a, key=f)",
        "a.get(key=lambda x: x.name if by_name else 7)",
    ],
)
def test_what_a_test_could_pin_is_kept(code):
    assert mutated(code) == mutated(code, rules_off=mutator.NOISE_RULES) != []


def test_a_rule_is_recorded_once_for_a_statement():
    assert [record.line for record in survey("log.info('a', b + 1,\n  'c')").suppressed] == [1]


def test_a_condition_that_does_the_work_is_judged_though_its_block_only_logs():
    assert judged("if not save():\n  log.error('failed')") == ["if not save():"]


def test_a_message_in_a_local_is_wording():
    assert judged("def f():\n  msg = f'no {a}'\n  raise KeyError(msg)") == ["raise KeyError(msg)"]


def test_the_branch_for_this_platform_is_judged():
    code = f"""\
        import sys
        def f():
            if sys.platform == {sys.platform!r}:
                here()
            else:
                elsewhere()
            if sys.version_info >= (3, 8):
                return new()
            return old()
        """
    assert judged(code) == ["here()", "return new()"]


def test_the_runtime_side_of_a_type_checking_guard_is_judged():
    assert judged("if TYPE_CHECKING:\n  a = 1\nelse:\n  a = 2") == ["a = 2"]


@pytest.mark.parametrize(
    "code",
    [
        "x = a < b  # hollow: ignore[boundary, null-value] never equal",
        "# hollow: ignore[boundary,null-value]: never equal\nx = a < b",
        "x = (a <  # noqa  # hollow: ignore[boundary, null-value] never equal\n b)",
    ],
)
def test_an_ignore_comment_drops_the_operators_that_it_names(code):
    assert [mutant.operator for mutant in mutants(code)] == ["invert-comparison"]
    assert [(r.rule, r.operator, r.reason, r.added) for r in survey(code).suppressed] == [
        ("ignore-comment", "boundary", "never equal", True),
        ("ignore-comment", "null-value", "never equal", True),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_ignore_comment_covers_one_statement(line_end):
    code = line_end.join(["if a:  # hollow: ignore tried by hand", "  f()", "g()"]).encode()
    assert [code[m.edit.start : m.edit.end] for m in mutants(code)] == [b"f()", b"g()"]


def test_an_ignore_comment_in_a_string_is_text():
    assert mutants("f('# hollow: ignore')")


@pytest.mark.parametrize(
    ("comment", "says"),
    [
        ("ignore", "gives no reason"),
        ("ignore[boundary]  # noqa: E501", "gives no reason"),
        ("ignore[boundry] equal", "Did you mean boundary?"),
        ("ignore[boundary equal", "no closing bracket"),
    ],
)
def test_a_faulty_ignore_comment_is_refused_only_in_scope(comment, says):
    code = f"x = 1  # hollow: {comment}\ny = 2"
    with pytest.raises(HollowError) as refusal:
        survey(code)
    assert "shop/calc.py:1" in refusal.value.message
    assert says in refusal.value.message + refusal.value.hint
    assert judged(code, lines=[2]) == ["y = 2"]


@pytest.mark.parametrize("comment", ["# hollow: ignore too slow", "# pragma: no cover"])
def test_a_suppressing_comment_is_marked_when_the_change_adds_it(comment):
    def added(code, before):
        return [record.added for record in survey(code, before=before).suppressed]

    code = f"f(  {comment}\n  2)\n"
    assert added(code, before="") == [True]
    assert added(code, before="f(\n  2)\n") == [True]
    assert added(code, before=code.replace("2", "1")) == [False]

"""Named rules for code whose mutants no test should have to kill."""

from hollow.languages.dialect import Rule
from hollow.languages.python.noise import branches, declarations, incidental, unread
from hollow.languages.python.outline import Statement
from hollow.languages.python.syntax import Site
from hollow.languages.suppression import NO_COVER

RULES: list[Rule[Statement, Site]] = [
    Rule(
        NO_COVER,
        "Code marked `# pragma: no cover`.",
        lambda statement: branches.no_cover_line(statement) is not None,
    ),
    Rule(
        "type-checking",
        "Code under `if TYPE_CHECKING:`, and `TYPE_CHECKING = False`.",
        branches.is_for_type_checkers,
    ),
    Rule("main-guard", 'Code under `if __name__ == "__main__":`.', branches.is_for_scripts),
    Rule(
        "other-platform",
        "Branches for another platform or Python version, and the checks that choose them.",
        branches.is_for_another_platform,
        branches.checks_platform,
    ),
    Rule(
        "other-release",
        "A `raise` that only refuses another release of an imported library, and its check.",
        branches.refuses_dependency,
    ),
    Rule(
        "import-fallback",
        "An `except ImportError:` that only imports something else or sets a flag.",
        branches.is_import_fallback,
    ),
    Rule("docstrings", "Docstrings.", declarations.is_docstring),
    Rule(
        "annotations",
        "Annotations, type aliases, overloads and whatever else only a type checker reads.",
        declarations.declares_type,
        declarations.names_type,
    ),
    Rule(
        "module-metadata",
        "`__all__`, `__version__` and their like.",
        declarations.is_module_metadata,
    ),
    Rule(
        "abstract",
        "Abstract methods, `Protocol` bodies and methods that only raise `NotImplementedError`.",
        declarations.is_abstract,
        declarations.marks_abstract,
    ),
    Rule(
        "unreachable",
        "`assert_never(...)`, `assert False` and an `AssertionError` that says it is unreachable.",
        declarations.is_unreachable,
    ),
    Rule("logging", "Loggers, their calls, and blocks that only log.", incidental.is_logging),
    Rule(
        "message-wording",
        "The wording of exceptions, warnings and help texts.",
        covers_edit=incidental.words_message,
    ),
    Rule("stack-level", "A warning's `stacklevel`.", covers_edit=incidental.sets_stack_level),
    Rule(
        "tuning-values",
        "The exact number in a timeout or a buffer's size; never a count, 0 or -1.",
        covers_edit=incidental.tunes,
    ),
    Rule("caching", "`@cache` and `@lru_cache`, which only save time.", incidental.is_cache),
    Rule(
        "enum-labels",
        "A plain `Enum`'s values that repeat their names or are `auto()`, if the file reads none.",
        unread.is_enum_label,
    ),
    Rule(
        "unused-defaults",
        "The default of a parameter that its function never reads.",
        covers_edit=unread.is_unused_default,
    ),
    Rule(
        "plain-objects",
        "`none-check` on a value that is used as an object, never as a number, text or collection.",
        covers_edit=unread.checks_plain_object,
    ),
    Rule(
        "constant-keys",
        "The exact number that a sort key gives to every item alike.",
        covers_edit=unread.is_constant_sort_key,
    ),
]

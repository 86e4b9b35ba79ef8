"""Source that hollow refuses: it does not parse, or parsers would crash or take minutes on it."""

from typing import NamedTuple

from hollow.errors import HollowError


def syntax_error(file: str, line: int | None, cause: str) -> HollowError:
    return HollowError(
        "syntax",
        f"{file}:{line or 1} does not parse: {cause}",
        f"Fix the file, or leave it out with --exclude '{file}'.",
    )


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, amount: int, file: str, line: int | None = None) -> None:
        if amount > self.most:
            place = file if line is None else f"{file}:{line}"
            raise HollowError(
                "limit",
                f"{place} has more than {self.most:,} {self.unit}, which is hollow's limit.",
                f"Split it up, or leave the file out with --exclude '{file}'.",
            )


FILE_SIZE = Limit(2_000_000, "bytes")
NESTING = Limit(50, "levels of nesting")
CHAIN = Limit(500, "operations chained in one expression")
LADDER = Limit(2000, "branches in one statement")
DEPTH = Limit(600, "levels in its syntax tree")

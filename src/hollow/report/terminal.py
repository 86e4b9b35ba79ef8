"""The report as people read it in a terminal."""

import unicodedata
from collections.abc import Iterator, Sequence

from hollow.model import MutantResult, Report, Status
from hollow.report import wording
from hollow.report.console import Line, Span, block, line
from hollow.report.excerpt import Row, excerpt

MAX_FILES = 30  # named for one reason
MAX_POINTED_OUT = 5  # of one kind of finding that is only information
MAX_DETAIL_LINES = 6

COLOURS = {
    **dict.fromkeys(("pass", "killed", "+"), "green"),
    **dict.fromkeys(("fail", "survived", "high", "-"), "red"),
    **dict.fromkeys(("error", "undetermined", "review", "medium"), "yellow"),
    **dict.fromkeys(("invalid", "inconclusive", "pending", "waived", "info", "low"), "blue"),
}


def render(report: Report, *, verbose: bool = False, width: int | None = None) -> list[Line]:
    """The report's lines, the verdict last. An error with nothing else to tell has none."""
    listed: list[Status] = ["killed", "invalid", "inconclusive"] if verbose else []
    if verbose or wording.only_lists(report):
        listed.append("pending")
    sections = [
        *(_listed(wording.mutants(report, status), width) for status in listed),
        *_in_full(report, "survived", width),
        *_in_full(report, "undetermined", width),
        *_findings(report, verbose),
        _titled("Risky edges", _candidates(report)),
        _titled("Ignore comments that this change adds", _added_ignores(report)),
        _titled("Suppressed", _suppressed(report) if verbose else iter(())),
        _titled("Not judged", _unjudged(report, verbose)),
        list(_footer(report)),
    ]
    lines = [each for section in sections if section for each in (*section, Line())]
    if report.error and not lines:
        return []
    return [*lines, line((report.headline, f"bold {COLOURS[report.verdict]}"))]


def evidence(result: MutantResult, indent: int) -> Iterator[Line]:
    """The witness's sentence, and the assertion that it offers."""
    yield from block(wording.explanation(result), indent=indent)
    if assertion := wording.assertion(result):
        yield line((wording.CHECK_THE_VALUE, "dim"), indent=indent, hang=0)
        yield from block(assertion, "cyan", indent + 2, hang=None)


def _titled(title: str, lines: Iterator[Line]) -> list[Line]:
    body = list(lines)
    return [line((title, "bold"), hang=0), *body] if body else []


def _columns(*spans: Span, indent: int = 2) -> Line:
    parts = [part for span in spans if span[0] for part in (span, ("  ", ""))]
    return line(*parts[:-1], indent=indent, hang=2)


def _more(number: int, indent: int) -> Iterator[Line]:
    if number > 0:
        yield line((f"and {number} more, which --verbose lists", "dim"), indent=indent)


def _heading(result: MutantResult) -> Line:
    return _columns(
        (wording.place(result), "bold"),
        (result.operator, ""),
        (result.id, "dim"),
        (wording.reason(result), COLOURS[result.status]),
    )


def _edit(result: MutantResult, width: int | None) -> Iterator[Line]:
    rows = excerpt(result, width - 6) if width else excerpt(result)
    # Carets keep a small edit readable without colour: under the new text, else what was cut.
    marked = next((row for row in reversed(rows) if row.edit.strip()), None)
    for row in rows:
        colour = COLOURS[row.sign]
        edit = (row.edit, f"bold {colour}")
        yield line((f"{row.sign} ", colour), row.lead, edit, row.tail, indent=4)
        if row is marked and len(rows) == 2 and (row.lead or row.tail):
            yield _carets(row)


def _carets(row: Row) -> Line:
    return line(("^" * _cells(row.edit), COLOURS[row.sign]), indent=6 + _cells(row.lead))


def _cells(text: str) -> int:
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def _listed(results: Sequence[MutantResult], width: int | None) -> list[Line]:
    if not results:
        return []
    status = results[0].status
    lines = [line(("Mutants not run" if status == "pending" else status.capitalize(), "bold"))]
    for result in results:
        lines += [_heading(result), *_edit(result, width)]
        if result.killed_by:
            lines += evidence(result, indent=4)
    return lines


def _in_full(report: Report, status: Status, width: int | None) -> Iterator[list[Line]]:
    by_file = wording.grouped(wording.mutants(report, status), lambda result: result.file)
    for file, results in by_file.items():
        yield [line((file, "bold underline"), (f"  {len(results)} {status}", COLOURS[status]))]
        for result in results:
            lines = [_heading(result), *_edit(result, width), *evidence(result, indent=4)]
            if result.detail:
                lines += block(result.detail, "dim", indent=4)[-MAX_DETAIL_LINES:]
            yield lines


def _findings(report: Report, verbose: bool) -> Iterator[list[Line]]:
    kinds = wording.grouped(
        wording.findings(report), lambda each: (each.level, each.gate, each.kind)
    )
    for (level, gate, kind), findings in kinds.items():
        shown = findings if verbose or level != "info" else findings[:MAX_POINTED_OUT]
        lines = [
            line((level, f"bold {COLOURS[level]}"), (f": {kind}", "bold"), (f" ({gate})", "dim"))
        ]
        for advice, alike in wording.grouped(shown, wording.advice).items():
            for finding in alike:
                first, *rest = block(wording.statement(finding), indent=4)
                lines += [_columns((wording.place(finding), "bold"), *first.spans), *rest]
            if advice:
                lines += block(advice, "cyan", indent=4)
        yield [*lines, *_more(len(findings) - len(shown), indent=2)]


def _candidates(report: Report) -> Iterator[Line]:
    for candidate in wording.candidates(report):
        yield _columns(
            (wording.place(candidate), "bold"),
            (candidate.kind, ""),
            (wording.circumstances(candidate), COLOURS[candidate.risk]),
        )
        yield from block(candidate.message, indent=4)


def _added_ignores(report: Report) -> Iterator[Line]:
    for place, reason in wording.added_ignores(report):
        yield _columns((place, "bold"), (reason, ""))


def _suppressed(report: Report) -> Iterator[Line]:
    for each in report.suppressed:
        rule = wording.joined(" ", each.rule, each.operator and f"({each.operator})")
        yield _columns((wording.place(each), "bold"), (rule, ""), (each.reason, "dim"))


def _unjudged(report: Report, verbose: bool) -> Iterator[Line]:
    for reason, places in wording.unjudged(report).items():
        shown = places if verbose else places[:MAX_FILES]
        yield line((f"{reason.rstrip('.')}: ", "yellow"), ", ".join(shown), indent=2, hang=2)
        yield from _more(len(places) - len(shown), indent=4)


def _footer(report: Report) -> Iterator[Line]:
    facts = wording.facts(report)
    survivors = wording.mutants(report, "survived")
    if survivors and report.rerun:  # only a run of `mutate` is kept for `hollow show`
        facts.append(("More", f"{wording.show(survivors[0])}, or any other id"))
    for label, value in facts:
        yield line((f"{label}: ", "dim"), value, hang=2)
    for note in report.notes:
        first, *rest = block(note, indent=2)
        yield from (line(("Note: ", "yellow"), *first.spans, hang=2), *rest)

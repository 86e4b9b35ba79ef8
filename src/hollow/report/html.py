"""One offline page. It reads well without its script, which adds only filters and keys."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from string import Template

from hollow.model import Finding, MutantResult, Report, Status
from hollow.report import wording
from hollow.report.excerpt import excerpt
from hollow.report.html_listing import listings
from hollow.report.inert import uncoloured
from hollow.report.markup import Child, Markup, tag

_SECTIONS: dict[Status, str] = {
    "survived": "Survivors",
    "undetermined": "Undetermined",
    "killed": "Killed",
    "invalid": "Invalid",
    "inconclusive": "Inconclusive",
    "pending": "Not run",
}
_IN_FULL = ("survived", "undetermined")
MAX_TESTS = 20


def render(report: Report) -> str:
    page = files("hollow.report") / "page"
    template, style, script = (
        (page / name).read_text(encoding="utf-8") for name in ("page.html", "page.css", "page.js")
    )
    anchors = {result.id: f"m{number}" for number, result in enumerate(report.mutants)}
    cards = {
        status: _section(title, [_mutant(report, each, anchors[each.id]) for each in results])
        for status, title in _SECTIONS.items()
        if (results := wording.mutants(report, status))
    }
    main = tag(
        "main",
        *(cards.pop(status) for status in list(cards) if status in _IN_FULL),
        _section("Findings", [_finding(each) for each in wording.findings(report)]),
        _section("Risky edges", list(_candidates(report))),
        _section("The change", list(listings(report, anchors))),
        *cards.values(),
        *_asides(report),
    )
    return Template(template).substitute(
        title=tag("title", f"hollow: {report.headline}"),
        header=_header(report),
        filters=Markup("".join(_filters(report))),
        main=main,
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
    )


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _header(report: Report) -> Markup:
    commits = [("Base", report.base), ("Head", report.head)]
    facts = wording.facts(report) + [(label, name[:12]) for label, name in commits if name]
    error = report.error
    return tag(
        "header",
        tag("p", f"hollow {report.gate}", class_="quiet"),
        tag("h1", report.headline),
        *([tag("pre", uncoloured(error.message)), _sentence(error.hint)] if error else []),
        tag("dl", *(tag("div", tag("dt", label), tag("dd", value)) for label, value in facts)),
        class_=report.verdict,
    )


def _filters(report: Report) -> Iterator[Markup]:
    counts: Counter[str] = Counter(result.status for result in report.mutants)
    counts.update(finding=len(report.findings), edge=len(report.candidates))
    for kind, title in (*_SECTIONS.items(), ("finding", "Findings"), ("edge", "Risky edges")):
        if counts[kind]:
            box = tag("input", type="checkbox", value=kind, checked="")
            yield tag("label", box, f"{title} {counts[kind]}", class_=kind)


def _section(title: str, items: list[Markup]) -> Markup | None:
    return tag("section", tag("h2", title), *items) if items else None


def _card(
    kind: str, tone: str, heading: list[Child], *body: Child, **attributes: str | None
) -> Markup:
    summary = tag("summary", *(Markup(f"{tag('span', part)} ") for part in heading if part))
    return tag("details", summary, *body, class_=f"card {tone}", data_kind=kind, **attributes)


def _mutant(report: Report, result: MutantResult, anchor: str) -> Markup:
    rows = (
        tag(
            "del" if row.sign == "-" else "ins",
            f"{row.sign} {row.lead}",
            row.edit and tag("mark", row.edit),
            row.tail,
        )
        for row in excerpt(result)
    )
    assertion, rerun = wording.assertion(result), wording.rerun(report, result)
    more = list(_tests(result, rerun))
    title = "Tests and rerun" if rerun else "Tests"
    return _card(
        result.status,
        result.status,
        [
            tag("b", wording.place(result)),
            tag("span", wording.outcome(result), class_="badge"),
            result.operator,
            tag("span", wording.joined(" · ", result.function, result.id), class_="quiet"),
        ],
        tag("pre", *rows, class_="diff"),
        _sentence(wording.explanation(result)),
        result.detail and tag("pre", uncoloured(result.detail)),
        assertion and tag("p", wording.CHECK_THE_VALUE, class_="quiet"),
        assertion and tag("pre", assertion, class_="copy"),
        tag("details", tag("summary", title), *more, class_="more") if more else None,
        id=anchor,
        open="" if result.status in _IN_FULL else None,
    )


def _tests(result: MutantResult, rerun: str | None) -> Iterator[Markup]:
    tests = result.covered_by[:MAX_TESTS]
    if left := len(result.covered_by) - len(tests):
        tests.append(f"and {left} more")
    if tests:
        yield tag("ul", *(tag("li", tag("code", test)) for test in tests))
    if rerun:
        yield tag("pre", rerun, class_="copy")


def _sentence(text: str) -> Markup:
    parts = text.split("`") if text.count("`") % 2 == 0 else [text]
    spans = (tag("code", part) if number % 2 else part for number, part in enumerate(parts))
    return tag("p", *spans, class_="text")


def _finding(finding: Finding) -> Markup:
    place, advice = wording.place(finding), wording.advice(finding)
    return _card(
        "finding",
        finding.level,
        [
            place and tag("b", place),
            tag("span", finding.level, class_="badge"),
            finding.kind,
            tag("span", finding.gate, class_="quiet"),
        ],
        _sentence(uncoloured(wording.statement(finding))),
        advice and _sentence(advice),
        open="",
    )


def _candidates(report: Report) -> Iterator[Markup]:
    for each in wording.candidates(report):
        about = tag("span", wording.circumstances(each), class_="quiet")
        heading: list[Child] = [tag("b", wording.place(each)), each.kind, about]
        yield _card("edge", each.risk, heading, _sentence(each.message), open="")


def _asides(report: Report) -> Iterator[Markup]:
    lists = {
        "Ignore comments that this change adds": [
            f"{place}: {reason}" for place, reason in wording.added_ignores(report)
        ],
        "Not judged": [
            f"{reason.rstrip('.')}: {', '.join(places)}"
            for reason, places in wording.unjudged(report).items()
        ],
        "Notes": [uncoloured(note) for note in report.notes],
    }
    for title, items in lists.items():
        if items:
            entries = (tag("li", item, class_="text") for item in items)
            yield tag("aside", tag("h2", title), tag("ul", *entries))

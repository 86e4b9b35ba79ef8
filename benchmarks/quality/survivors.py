"""How useful survivors are, model-labelled: `python -m benchmarks.quality.survivors [NAME]`.

Each project is run by default and with `--max 0`. A survivor without a label counts as noise.
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks.corpus import Project, projects
from benchmarks.timing import Timing, print_table, timed

LABELS = tomllib.loads(Path(__file__).with_name("survivor_labels.toml").read_text("utf-8"))
TUNED_ON = ["click", "flask", "marshmallow", "sqlparse", "tomlkit", "django-filter"]
# Pygments is left out: `--max 0` would try hundreds of keywords of one table on a slow suite.
OTHERS = ["jinja2", "more-itertools"]
# Each share's part and whole, and its target on the projects that the rules were tuned on.
SHARES = {
    "real gaps": ("gaps", "survivors", 90),
    "covered, with a witness": ("witnessed", "covered", 80),
    "lines of --max 0 flagged": ("flagged", "flaggable", 75),
}
WITNESS_SHARE = 0.15


def labels_of(project: Project) -> dict[str, str]:
    kinds = LABELS.get(project.name, {})
    return {id_: kind for kind, reasons in kinds.items() for ids in reasons.values() for id_ in ids}


def mutate(project: Project, *options: str) -> Timing:
    return timed(project.hollow("mutate", "--no-cache", *options), project.root, project.env)


def survivors(run: Timing) -> list[dict]:
    return [mutant for mutant in run.report["mutants"] if mutant["status"] == "survived"]


def lines_of(mutants: list[dict]) -> set[tuple[str, int]]:
    return {(mutant["file"], mutant["line"]) for mutant in mutants}


def measure(project: Project) -> Counter[str]:
    labels = labels_of(project)
    run = mutate(project)
    default, every = survivors(run), survivors(mutate(project, "--max", "0"))
    witness_ms = round(1000 * run.report["timings"].get("witnesses", 0))
    covered = [mutant for mutant in default if mutant["reason"] != "not-covered"]
    unlabelled = {mutant["id"]: mutant for mutant in default + every if mutant["id"] not in labels}
    for mutant in unlabelled.values():
        print("UNLABELLED", project.name, "{id} {file}:{line} {operator}".format(**mutant))
    return Counter(
        survivors=len(default),
        gaps=sum(labels.get(mutant["id"]) == "gap" for mutant in default),
        covered=len(covered),
        witnessed=sum(mutant["witness"]["observed"] for mutant in covered),
        flaggable=len(lines_of(every)),
        flagged=len(lines_of(every) & lines_of(default)),
        witness_ms=witness_ms,
        other_ms=round(1000 * run.seconds) - witness_ms,
        unlabelled=len(unlabelled),
    )


def row(name: str, counts: Counter[str]) -> dict[str, object]:
    cells: dict[str, object] = {"project": name}
    for title, (part, whole, _) in SHARES.items():
        percent = f" ({100 * counts[part] // counts[whole]}%)" if counts[whole] else ""
        cells[title] = f"{counts[part]} of {counts[whole]}{percent}"
    if counts["witness_ms"]:
        cells["time that witnesses add"] = f"{counts['witness_ms'] / counts['other_ms']:.0%}"
    return cells


def report(title: str, group: list[Project]) -> Counter[str]:
    measured = {project.name: measure(project) for project in group}
    total = sum(measured.values(), Counter())
    if group:
        print_table(title, [row(*each) for each in (*measured.items(), ("all", total))])
    return total


def main() -> int:
    chosen = projects(sys.argv[1:] or TUNED_ON + OTHERS)
    tuned = report("Default survivors, model-labelled", [p for p in chosen if p.name in TUNED_ON])
    others = report("On other projects", [p for p in chosen if p.name not in TUNED_ON])
    for title, (part, whole, target) in SHARES.items():
        if 100 * tuned[part] < target * tuned[whole]:
            print(f"MISSED the target of {target}%: {title}")
    if tuned["witness_ms"] > WITNESS_SHARE * tuned["other_ms"]:
        print(f"MISSED the limit of {WITNESS_SHARE:.0%}: time that witnesses add")
    return 1 if tuned["unlabelled"] or others["unlabelled"] else 0


if __name__ == "__main__":
    sys.exit(main())

"""hollow beside the plain suite and the fastest peer, on real diffs. Times are in seconds."""

import argparse
import json
import shutil
import sys
from functools import partial
from statistics import geometric_mean

from benchmarks.corpus import Project, projects
from benchmarks.timing import Timing, in_turn, print_table, timed

ADDED_TEST = (
    "import unittest\n\n\nclass Added(unittest.TestCase):\n    def test_it(self):\n        pass\n"
)


def measure(project: Project, rounds: int, parts: list[str]) -> dict[str, Timing]:
    def run(words: list[str], codes=(0, 2)):
        return partial(timed, words, project.root, env=project.env, codes=codes)

    plain = run(["sh", "-c", project.test], (0,))
    plain()  # fills the bytecode caches, which users have
    peer = [str(project.venv / "bin/moonbuggy"), "--since", "main", "--jobs", "2"]
    peer += ["--source", project.source]
    mutate = partial(project.hollow, "mutate", "--jobs", "2")
    contenders = {"plain": plain, "cold": run(mutate("--no-cache"))}
    if project.test != "pytest":
        contenders["general"] = run(mutate("--no-cache", "--runner", "command"))
    elif "peer" in parts:
        contenders["peer cold"] = run([*peer, "--no-cache"], (0, 1))
    found = in_turn(contenders, 1 if project.long else rounds)
    if project.group != "corpus":
        return found
    if "bare" in parts and "peer cold" in found:
        bare = {name: contenders[name] for name in ("plain", "cold", "peer cold")}
        found |= _without_bytecode(project, bare)
    if "reruns" in parts:
        mutants = found["cold"].report["mutants"]
        chosen = next((m for m in mutants if m["status"] == "survived"), mutants[0])
        found |= in_turn({"again": run(mutate())}, rounds)
        reruns = {
            "plain again": plain,
            "edited": partial(_after_adding_a_test, project, run(mutate("--uncommitted"))),
            "only": run(mutate("--no-cache", "--only", chosen["id"])),
        }
        found |= in_turn(reruns, rounds)
        if "peer cold" in found:
            run(peer, (0, 1))()
            found["peer again"] = run(peer, (0, 1))()
    if "gates" in parts:
        for gate in ("check", "verify"):
            found[gate] = run(project.hollow(gate, "--no-cache"), (0, 1, 2))()
        found |= {gate: run(project.hollow(gate))() for gate in ("weakened", "find")}
    return found


def _without_bytecode(project: Project, contenders) -> dict[str, Timing]:
    """As in a container that sets PYTHONDONTWRITEBYTECODE."""
    for folder in list(project.root.rglob("__pycache__")):
        shutil.rmtree(folder)
    env = project.env | {"PYTHONDONTWRITEBYTECODE": "1"}
    found = {f"bare {name}": run(env=env) for name, run in contenders.items()}
    contenders["plain"]()
    return found


def _after_adding_a_test(project: Project, after) -> Timing:
    added = project.root / "tests/test_added.py"
    added.write_text(f"{ADDED_TEST}# {id(object())} {added.parent.stat().st_mtime_ns}\n")
    try:
        return after()
    finally:
        added.unlink()


def cold_row(project: Project, found: dict[str, Timing]) -> dict[str, object]:
    cold, plain = found["cold"], found["plain"].seconds
    summary = cold.report["summary"]
    row = {
        "project": project.name,
        "group": project.group,
        "plain": plain,
        "hollow": cold.seconds,
        "plain runs": cold.seconds / plain,
        "mutants": summary["killed"] + summary["survived"],
        "survivors": summary["survived"],
        "MB": round(cold.megabytes),
    }
    peer, theirs = found.get("peer cold"), project.root / ".moonbuggy/summary.json"
    counts = json.loads(theirs.read_text())["counts"] if peer else {}
    if any(counts.values()):  # a run that found no mutant is no rival
        row |= {
            "moonbuggy": peer.seconds,
            "its mutants": sum(counts.values()),
            "its survivors": counts["survived"] + counts["no_coverage"],
            "speed-up": peer.seconds / cold.seconds,
        }
    return row


def bare_row(found: dict[str, Timing]) -> dict[str, object]:
    if "bare cold" not in found:
        return {}
    plain, ours, peer = (found[f"bare {name}"].seconds for name in ("plain", "cold", "peer cold"))
    return {"plain": plain, "hollow": ours, "moonbuggy": peer, "speed-up": peer / ours}


def rerun_row(found: dict[str, Timing]) -> dict[str, object]:
    plain, again = found["plain again"].seconds, found["again"].seconds
    row: dict[str, object] = {"unchanged": again}
    if peer := found.get("peer again"):
        row |= {"moonbuggy": peer.seconds, "speed-up": peer.seconds / again}
    return row | {
        "a test added, in plain runs": found["edited"].seconds / plain,
        "--only, in plain runs": found["only"].seconds / plain,
    }


def profile_row(found: dict[str, Timing]) -> dict[str, object]:
    return found["cold"].report["timings"]


def gates_row(found: dict[str, Timing]) -> dict[str, object]:
    row = {name: found[name].seconds for name in ("weakened", "find", "verify", "check")}
    return row | {"check / mutate": found["check"].seconds / found["cold"].seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="projects; default: all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--parts", default="peer,profile,bare,reruns,gates")
    arguments = parser.parse_args()
    parts, measured = arguments.parts.split(","), []
    for project in projects(arguments.names):
        print(f"timing {project.name}", file=sys.stderr)
        found = measure(project, arguments.rounds, parts)
        measured.append((project, found, cold_row(project, found)))
    print_table("Cold, default settings", [row for _, _, row in measured])
    for group in dict.fromkeys(project.group for project, _, _ in measured):
        rows = [row for project, _, row in measured if project.group == group]
        if ratios := [row["speed-up"] for row in rows if "speed-up" in row]:
            print(
                f"\nSpeed-up on the {group} projects, geometric mean: {geometric_mean(ratios):.2f}"
            )
    for project, found, _ in measured:
        if general := found.get("general"):
            ratio = general.seconds / found["cold"].seconds
            print(
                f"\n{project.name} with --runner command: {general.seconds:.2f}, {ratio:.2f} times"
            )
    for part, title, row_of in (
        ("profile", "Where the last cold run's time went", profile_row),
        ("bare", "Cold, without bytecode caches", bare_row),
        ("reruns", "Reruns", rerun_row),
        ("gates", "Other gates", gates_row),
    ):
        if part in parts:
            corpus = [(p.name, found) for p, found, _ in measured if p.group == "corpus"]
            print_table(title, [{"project": name} | row_of(found) for name, found in corpus])


if __name__ == "__main__":
    main()

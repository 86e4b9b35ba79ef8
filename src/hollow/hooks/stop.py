"""An agent wants to stop: let it, send it back to work, or say that its work is unverified."""

import shlex
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from hollow import api
from hollow import config as configs
from hollow.change.base import TRUNKS
from hollow.change.reader import read_change
from hollow.change.repository import Repository
from hollow.errors import HollowError
from hollow.evidence.ledger import Ledger
from hollow.evidence.project import checkout_of, evidence_folder, meaning
from hollow.gates.faultcheck import gate as faultcheck
from hollow.gates.request import error_report, problem_of
from hollow.gates.trust import is_approved
from hollow.hooks import standards
from hollow.hooks.environment import activate_project, project_in
from hollow.hooks.hosts import Answer, Host, Stop, read_stop
from hollow.hooks.session import Session
from hollow.lab import store
from hollow.model import Report
from hollow.report import wording
from hollow.report.inert import clipped, one_line

MAX_BLOCKS = 3
# Shares of the host's limit: when the check winds up, and when whatever still runs is interrupted.
BUDGET, INTERRUPT = 0.85, 0.95
# No edit to the project cures these, so a block would only waste the agent's turns.
NEEDS_A_PERSON = frozenset(
    "internal system disk-full key newer-format state-in-tree no-temp-folder untrusted "
    "no-base shallow no-commit".split()
)
NOT_SET_UP = Answer("notice", "hollow is not set up here, so nothing was checked: `hollow init`.")


def answer(host: Host, message: bytes, project: str | None, limit_s: float) -> Answer:
    """Never raises: a failure of hollow's own is a notice."""
    deadline = time.monotonic() + limit_s * BUDGET
    try:
        with _interrupted_after(limit_s * INTERRUPT):
            stop = read_stop(message)
            if stop.was_cut_short:
                return Answer("pass")
            for folders in (stop.folders, host.started_in):
                visits = (Visit(host, stop, at, project, deadline) for at in _tracked(folders))
                if answers := list(filter(None, (visit.answer() for visit in visits))):
                    return min(answers, key=lambda it: ("block", "notice", "pass").index(it.kind))
            return NOT_SET_UP
    except (Exception, KeyboardInterrupt) as error:
        problem = problem_of(error)
        return Answer("notice", _unverified(problem.headline, problem.hint))


class Visit:
    """One stop, in one project."""

    def __init__(
        self, host: Host, stop: Stop, folder: Path, project: str | None, deadline: float
    ) -> None:
        self._host, self._stop, self._deadline = host, stop, deadline
        self._git = Repository(checkout_of(folder))
        self._folder = project_in(self._git.root, project) if project else folder
        self._session = Session.recall(self._git.root, host.title, stop.session, project or "")
        self._base: str | None = None  # set only where the gates would find another

    def answer(self) -> Answer | None:
        """None where the project is not set up, and never was."""
        try:
            report = self._judge()
        except (HollowError, KeyboardInterrupt) as error:
            report = error_report("check", error)
        if report is None:
            return None
        answer = self._respond(report)
        # With no count of its own, the hook has only the host's word that it is not in a loop.
        may_loop = not self._session.keep(self._git.root) and self._stop.follows_a_block
        if may_loop and answer.kind == "block":
            return Answer("notice", self._notice(report))
        return answer

    def _judge(self) -> Report | None:
        session, git, folder = self._session, self._git, self._folder
        config = configs.load(folder, {})
        held = []
        if head := git.commit("HEAD"):
            named = config.configured.base
            base = standards.trusted_base(git, folder, named, partial(self._fork_point, head))
            held = standards.since(git, folder, base, head)
            session.base = base
            if base != head and standards.fork_point(git, named, head) == head:
                self._base = base
        # An agent may move among the projects of one repository.
        nearest_first = (session.settings.get(str(place)) for place in (folder, *folder.parents))
        if (earlier := next((it for it in nearest_first if it is not None), None)) is not None:
            held.append(standards.Standard("earlier in this session", earlier))
        if breach := standards.breach(config, held):
            return breach
        if config.file is None:
            return None
        session.settings[str(config.file.parent)] = meaning(config.configured)
        activate_project(folder)
        return self._receipts(config) or api.check(
            folder,
            base=self._base,
            uncommitted=True,
            time_budget_s=max(self._deadline - time.monotonic(), 0.001),
        )

    def _fork_point(self, head: str, ref: str | None) -> str | None:
        """On a local trunk, each commit would move the base up over the work to be judged."""
        git = self._git
        base = standards.fork_point(git, ref, head)
        if base != head or not git.ask("rev-list", "-n1", head, "--not", "--remotes"):
            return base
        branch = git.ask("symbolic-ref", "--short", "-q", "HEAD")
        earlier = ("@{upstream}", *(f"origin/{name}" for name in (ref, branch, *TRUNKS) if name))
        tip = next(filter(None, map(git.commit, earlier)), self._session.base)
        return git.ask("merge-base", tip, head) if tip else head

    def _receipts(self, config: configs.Config) -> Report | None:
        """The required gates may be fewer than `check` runs, and the others still count."""
        done = api.verify_done(self._folder, base=self._base, trust_base=not is_approved(config))
        if done.error and done.error.code == "interrupted":
            return done
        if done.verdict != "pass" or _has_open_failure(config, done.base):
            return None
        report = api.weakened(self._folder, base=self._base, uncommitted=True)
        return report if report.verdict == "pass" else None

    def _respond(self, report: Report) -> Answer:
        session = self._session
        last_word_sent, session.last_word_sent = session.last_word_sent, False
        if report.verdict == "pass":
            session.blocks, session.base, session.given_up_on = 0, report.head, None
            return self._passed(report)
        content = self._content()
        is_known = last_word_sent or content == session.given_up_on
        is_curable = not (report.error and report.error.code in NEEDS_A_PERSON)
        if is_curable and not is_known and session.blocks < MAX_BLOCKS:
            session.blocks += 1
            return Answer("block", self._brief(report))
        session.blocks, session.given_up_on = 0, content
        if self._host.shows_notices or is_known:
            return Answer("notice", self._notice(report))
        session.last_word_sent = True
        return Answer("block", f"{self._notice(report)} Tell the user so, and change nothing more.")

    def _passed(self, report: Report) -> Answer:
        """An agent can also earn a pass with a comment, and a person should hear of that."""
        last = store.last_report(self._git.root)
        ignores = wording.added_ignores(last) if last and last.tree == report.tree else []
        waivers = [wording.place(each) for each in report.findings if each.level == "waived"]
        places = ", ".join(dict.fromkeys([*(place for place, _ in ignores), *waivers]))
        text = f"hollow: passed, with ignore comments or waivers to review: {clipped(places, 600)}"
        return Answer("notice", one_line(text)) if ignores or waivers else Answer("pass")

    def _content(self) -> str:
        """git's id for the working tree, even where the configuration cannot be read."""
        settings = configs.Settings(uncommitted=True)
        plain = configs.Config(settings, None, self._git.root, {}, settings)
        with suppress(HollowError):
            return read_change(plain, needs_base=False).snapshot.tree
        return ""

    def _brief(self, report: Report) -> str:
        closing = [f"Block {self._session.blocks} of {MAX_BLOCKS}."]
        if report.verdict == "error" and time.monotonic() >= self._deadline:
            closing += ["The hook ran out of time. Run the command yourself: it accepts a pass."]
        if self._folder != self._git.root:
            closing += [f"Paths are from {self._git.root}."]
        return f"{api.brief(replace(report, rerun=self._command()))}\n{' '.join(closing)}"

    def _notice(self, report: Report) -> str:
        hint = report.error.hint if report.error else ""
        return _unverified(report.headline, f"{hint} See `{self._command()}`.".lstrip())

    def _command(self) -> str:
        base = ["--base", self._base] if self._base else []
        words = ["hollow", "check", "--uncommitted", *base]
        elsewhere = self._folder not in self._stop.folders
        return f"cd {shlex.quote(str(self._folder))} && " * elsewhere + shlex.join(words)


def _tracked(folders: list[Path]) -> Iterator[Path]:
    """Those that are in a repository."""
    for folder in folders:
        with suppress(HollowError):
            checkout_of(folder)
            yield folder


def _has_open_failure(config: configs.Config, base: str | None) -> bool:
    """Whether a gate has failed, and has not passed on the whole change since."""
    unsettled = {"verify", "faultcheck"} if faultcheck.applies(config) else {"verify"}
    for receipt in Ledger(evidence_folder(config)).newest_first():
        if receipt.gate in unsettled and receipt.verdict != "pass":
            return True
        if receipt.base == base and not receipt.narrowed:
            unsettled.discard(receipt.gate)
        if not unsettled:
            break
    return False


def _unverified(cause: str, hint: str) -> str:
    return one_line(f"hollow: this work is unverified. {clipped(cause, 400)} {clipped(hint, 600)}")


@contextmanager
def _interrupted_after(seconds: float) -> Iterator[None]:
    """A host ends a late hook without a word, and lets its agent stop."""
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)

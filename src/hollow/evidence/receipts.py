"""Turn a gate's report into a receipt."""

from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hollow.change.snapshot import is_our_output
from hollow.config import Config, Settings
from hollow.disk import is_lack_of_room
from hollow.errors import HollowError
from hollow.evidence.ledger import Ledger, Receipt
from hollow.evidence.project import checkout_of, digest, evidence_folder, meaning, project_folder
from hollow.model import Report

WITHOUT_FLAG = ("checks", "faults", "guards", "required-gates")  # the digest stands for these
FOLDER_BOUND = ("test_cmd", "test_cmds", "target", "rails", "test_glob", "source_glob", "exclude")


def record(report: Report, config: Config, outputs: Collection[Path] = ()) -> None:
    """Append a receipt. Where that cannot be done the report says so, and its verdict stands."""
    try:
        _append(Ledger(evidence_folder(config)), _receipt(report, config, outputs))
    except HollowError as error:
        if error.code != "not-a-repository":  # the gate has said so
            _note(report, f"No receipt was written. {error.message} {error.hint}")
    except OSError as error:
        _note(report, f"No receipt was written: {error}. XDG_STATE_HOME says where they go.")


def run_settings(settings: Settings) -> dict[str, Any]:
    """The settings that a flag can change."""
    return {key: value for key, value in meaning(settings).items() if key not in WITHOUT_FLAG}


def _note(report: Report, text: str) -> None:
    """`check` has the notes of its gates already."""
    if text not in report.notes:
        report.notes.append(text)


def _append(ledger: Ledger, receipt: Receipt) -> None:
    try:
        ledger.append(receipt)
    except OSError as error:
        if receipt.verdict == "fail" and is_lack_of_room(error):
            ledger.discard()  # or an earlier pass would still be the latest word
        raise


def _receipt(report: Report, config: Config, outputs: Collection[Path]) -> Receipt:
    root = checkout_of(config.cwd)
    written = {path.relative_to(root).as_posix() for path in outputs if path.is_relative_to(root)}
    written.update(path for path in report.left_out if is_our_output(root / path))
    return Receipt(
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        gate=report.gate,
        verdict=report.verdict,
        narrowed=report.narrowed or _from_elsewhere(config),
        base=report.base,
        head=report.head,
        tree=report.tree,
        config=digest(config.configured),
        settings=run_settings(config.settings),
        left_out=report.left_out,
        outputs=sorted(written),
    )


def _from_elsewhere(config: Config) -> str | None:
    """In another folder, even a flag that repeats the configured value means something else."""
    for name in FOLDER_BOUND:
        if config.file and config.folder_of(name) != project_folder(config):
            return f"--{name.replace('_', '-')} given in another folder"
    return None

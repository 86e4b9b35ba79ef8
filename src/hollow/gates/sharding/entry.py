"""Run `mutate` whole, as one shard, or on a cluster."""

import re
from collections.abc import Sequence
from importlib.util import find_spec

from msgspec.structs import replace

import hollow
from hollow.change.reader import Change
from hollow.errors import HollowError, missing_extra
from hollow.evidence.project import checkout_of
from hollow.evidence.receipts import run_settings
from hollow.gates.mutate import gate
from hollow.gates.request import Request
from hollow.model import Report, Shard
lazy from hollow.gates.sharding.cluster import on_cluster

# Shards may differ in these. What `base` and `uncommitted` lead to is compared instead.
FREE_SETTINGS = ("base", "fail-fast", "jobs", "no-cache", "uncommitted")


def mutate(
    request: Request,
    *,
    only: Sequence[str] = (),
    list_only: bool = False,
    shard: str | None = None,
    scheduler: str | None = None,
) -> Report:
    given = {"--only": only or None, "--shard": shard, "--scheduler": scheduler}
    if len(flags := [flag for flag, value in given.items() if value is not None]) > 1:
        raise HollowError("usage", f"{' and '.join(flags)} do not go together.", "Give only one.")
    if shard is not None:
        return run_shard(request, *_parsed(shard), list_only=list_only)
    if scheduler is None or list_only:
        return gate.mutate(request, only=only, list_only=list_only)
    if find_spec("distributed") is None:
        raise missing_extra("--scheduler", "cluster")
    return on_cluster(request, scheduler)


def run_shard(
    request: Request,
    index: int,
    count: int,
    *,
    list_only: bool = False,
    change: Change | None = None,
) -> Report:
    config = request.config
    settings = {k: v for k, v in run_settings(config.settings).items() if k not in FREE_SETTINGS}
    settings["folder"] = config.cwd.relative_to(checkout_of(config.cwd)).as_posix()
    shard = Shard(index=index, count=count, version=hollow.__version__, settings=settings)
    # One that stopped at its first survivor could not be merged.
    to_the_end = replace(config, settings=replace(config.settings, fail_fast=False))
    request = replace(request, config=to_the_end)
    return gate.mutate(request, list_only=list_only, shard=shard, change=change)


def _parsed(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise HollowError(
            "usage",
            f"--shard {text!r} is not K/N, with K from 1 to N and N below 10,000.",
            "For three shards, run --shard 1/3, --shard 2/3 and --shard 3/3.",
        )
    return int(found[1]), int(found[2])

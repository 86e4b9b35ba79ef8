"""Start a job, relay its progress, and end it if the call is cancelled."""

import json
import sys
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

import anyio
import msgspec
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.server.mcpserver.exceptions import ToolError

from hollow.model import Report

JOB = (sys.executable, "-P", "-m", "hollow.server.job")
MAX_LINE_BYTES = 2**30
GRACE_S = 5

Tell = Callable[[float, float | None, str], Awaitable[None]]


async def run_job(order: Mapping[str, object], tell: Tell) -> Report:
    process = await anyio.open_process(JOB, stderr=None)
    try:
        return await _converse(process, order, tell)
    except anyio.IncompleteRead, anyio.BrokenResourceError:
        raise ToolError("hollow ended without a report. The server's log may say why.") from None
    finally:
        with anyio.CancelScope(shield=True):
            await _end(process)


async def _converse(process: Process, order: Mapping[str, object], tell: Tell) -> Report:
    assert process.stdin and process.stdout
    await process.stdin.send(json.dumps(order).encode() + b"\n")
    lines, steps = BufferedByteReceiveStream(process.stdout), 0
    while True:
        kind, *content = json.loads(await lines.receive_until(b"\n", MAX_LINE_BYTES))
        if kind == "report":
            return msgspec.convert(content[0], Report)
        # The protocol wants a number that only rises, and each stage counts from nothing.
        stage, done, total = content
        steps += 1
        await tell(steps, None, f"{stage} {done}/{total}" if total else stage)


async def _end(process: Process) -> None:
    assert process.stdin
    with anyio.move_on_after(GRACE_S):
        await process.stdin.aclose()
        await process.wait()
    if process.returncode is None:
        with suppress(ProcessLookupError):
            process.kill()
    await process.aclose()

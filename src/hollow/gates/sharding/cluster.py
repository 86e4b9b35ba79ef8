"""Give each worker of a Dask cluster one shard, and merge what comes back."""

import pickle
import subprocess
import sys
import tempfile
import threading
import time
import warnings

from distributed import Client, get_worker
from msgspec.structs import replace

from hollow.change.reader import read_change
from hollow.errors import HollowError
from hollow.gates.mutate.gate import mutate
from hollow.gates.request import Advance, Request, timed
from hollow.gates.sharding.merge import COMPLETE_ERRORS, Part, merged, part_of, report_in
from hollow.gates.sharding.parcel import Parcel, pack
from hollow.lab import store
from hollow.model import Report

CONNECT_S = 10
WITHOUT_WORKERS_S = 60
POLL_S = 0.25
CHECK_ADDRESS = "Give the address that `dask scheduler` printed, such as tcp://HOST:8786."

# A worker that takes over a lost one's shard has no cores for it until its own is done.
_one_at_a_time = threading.Lock()


def on_cluster(request: Request, address: str) -> Report:
    config, settings = request.config, request.config.settings
    needs_base = not (settings.target or settings.rails)
    change = read_change(config, needs_base=needs_base, outputs=request.outputs)
    listed = mutate(request, list_only=True, change=change)
    if not (listed.summary.pending and settings.has_tests):
        return mutate(request, change=change)  # it has its answer without any test
    with _connect(address) as client:
        with timed(listed, "packing"):
            parcel = pack(change, config)
        with timed(listed, "waiting for the cluster"):
            parts = _run_shards(client, parcel, listed.summary.pending, request.advance)
    whole = merged(parts)
    report = replace(whole, rerun=listed.rerun, timings=whole.timings | listed.timings)
    store.save(change.snapshot.root, "last", report)
    return report


def _connect(address: str) -> Client:
    if not address.strip():
        raise HollowError("usage", "--scheduler has no address.", CHECK_ADDRESS)
    try:
        return Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = f"No Dask scheduler answers at {address}: {error}"
        raise HollowError("no-scheduler", cause, CHECK_ADDRESS) from None


def _run_shards(client: Client, parcel: Parcel, mutants: int, advance: Advance) -> list[Part]:
    advance("waiting for workers", 0, 0)
    workers = _workers(client)[:mutants]
    with warnings.catch_warnings():
        # As a task's result, unlike scattered data, it outlives the workers that hold it.
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = client.submit(_hold, parcel, pure=False)
    waiting = {
        client.submit(
            _run_errand,
            *(sent, index, len(workers)),
            workers=[worker],
            allow_other_workers=True,
            pure=False,
        ): f"Shard {index}/{len(workers)}"
        for index, worker in enumerate(workers, 1)
    }
    parts: list[Part] = []
    while waiting:
        advance("shards", len(parts), len(workers))
        _workers(client)
        time.sleep(POLL_S)
        for future in [future for future in waiting if future.done()]:
            name = waiting.pop(future)
            try:
                report = report_in(future.result())
            except Exception as error:
                raise _lost(f"{name} was lost on the cluster: {error!r}") from None
            if (problem := report.error) and problem.code not in COMPLETE_ERRORS:
                raise HollowError(problem.code, f"{name}: {problem.message}", problem.hint)
            parts.append(part_of(name, report))
    return parts


def _workers(client: Client) -> list[str]:
    """Waits a while for the first, or for one to replace the last."""
    deadline = time.monotonic() + WITHOUT_WORKERS_S
    while time.monotonic() < deadline:
        try:
            if workers := sorted(client.nthreads()):
                return workers
        except OSError, RuntimeError, AttributeError:  # by how far the client has closed
            raise _lost("The connection to the scheduler was lost.") from None
        time.sleep(POLL_S)
    cause = f"The cluster has had no worker for {WITHOUT_WORKERS_S} s."
    raise HollowError("no-worker", cause, "Start some with `dask worker ADDRESS`.")


def _lost(cause: str) -> HollowError:
    hint = "See the cluster's logs. All its parts need these versions of hollow and of Python."
    return HollowError("cluster", cause, hint)


def _hold(parcel: Parcel) -> Parcel:
    return parcel


def _run_errand(parcel: Parcel, index: int, count: int) -> bytes:
    """Runs on a worker, and returns the shard's report."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    words = [sys.executable, "-P", "-m", "hollow.gates.sharding.errand"]
    with _one_at_a_time, tempfile.TemporaryFile() as answer:
        # In a session of its own, it is still there to clear up when the worker's group is killed.
        with subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=answer, start_new_session=True
        ) as child:
            assert child.stdin
            pickle.dump((parcel, index, count, worker.state.nthreads), child.stdin)
            child.stdin.flush()
            # Dask cannot interrupt a task whose client has gone; it only marks it.
            while child.poll() is None and task.state != "cancelled":
                time.sleep(POLL_S)
        answer.seek(0)
        return answer.read()

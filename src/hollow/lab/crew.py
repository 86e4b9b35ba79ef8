"""The workers, the queue that feeds them, and the right to run with nobody else running."""

import heapq
import itertools
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import IntEnum

from hollow.lab.observation import Observation
from hollow.lab.process import Cancelled
from hollow.lab.spending import Spending
from hollow.lab.trial import Trial
from hollow.lab.worker import Project, Worker

Task = Callable[[Worker], None]

CHEAP_COPY_S = 0.3
RESERVES = 6  # workers that stand in for those whose trial only waits


class Turn(IntEnum):
    """The priorities of a mutation run's tasks."""

    URGENT, OUTWARD_SCREEN, SLOW_SCREEN, QUICK_SCREEN, SLEEP, WHOLE_RUN, WALK, SPARE_TIME = range(8)


class Crew:
    def __init__(self, project: Project, jobs: int, name: str = "") -> None:
        self.jobs = jobs
        self.serial = False  # runs were seen to disturb each other
        self.hiring_s = 0.0  # what the first copy cost
        self.project = project
        self.spending = Spending(jobs)
        self._name = name
        self._workers: dict[int, Worker] = {}
        self._hiring: dict[int, threading.Lock] = defaultdict(threading.Lock)
        self._changed = threading.Condition()
        self._queue: list[tuple[int, int, Task]] = []
        self._for_the_first: list[Task] = []
        self._tickets = itertools.count()
        self._busy = 0  # tasks in hand
        self._running = 0  # trials under way
        self._sleepers: dict[Worker, bool] = {}  # not counted as running; whether each is idle
        self._starts = 0
        self._owner: int | None = None  # the thread that has, or is waiting to have, the machine

    def worker(self, number: int) -> Worker:
        with self.reserved(number) as worker:
            return worker

    @contextmanager
    def reserved(self, number: int) -> Iterator[Worker]:
        """A worker, made if need be, that nobody else can ask for meanwhile."""
        with self._hiring[number]:
            if number not in self._workers:
                desk = self.project.lab / f"{self._name}{number}"
                started = time.monotonic()
                self._workers[number] = Worker(self.project, desk)
                self.hiring_s = self.hiring_s or time.monotonic() - started
            yield self._workers[number]

    def run(self, worker: Worker, trial: Trial) -> Observation:
        me = threading.get_ident()
        if self.serial and self._owner != me:
            with self.alone():
                return self.run(worker, trial)
        with self._changed:
            self._changed.wait_for(lambda: self._owner in (None, me))
            if self.project.cancel.is_set():
                raise Cancelled
            self._running += 1
            self._starts += 1
            company, starts = self._running > 1 or bool(self._sleepers), self._starts
        try:
            seen = worker.run(trial)
            seen.overlapped = company or starts != self._starts
            self.spending.note(trial, seen, alone=self._owner == me)
            return seen
        finally:
            with self._changed:
                self._running -= 1
                if self._owner is not None:
                    self._changed.notify_all()

    @contextmanager
    def alone(self, *, but_for_sleepers: bool = False) -> Iterator[None]:
        me = threading.get_ident()
        if self._owner == me:
            yield
            return
        with self._changed:
            self._changed.wait_for(lambda: self._owner is None)
            self._owner = me
            self._changed.wait_for(
                lambda: self._running == 0 and (but_for_sleepers or not self._sleepers)
            )
        try:
            yield
        finally:
            with self._changed:
                self._owner = None
                self._changed.notify_all()

    def alone_if(self, is_needed: bool) -> AbstractContextManager[None]:
        return self.alone() if is_needed else nullcontext()

    def run_side_by_side(self, trial: Trial) -> list[Observation]:
        """The same trial on two workers at once. Between trials a worker is anyone's to borrow."""
        with self.alone(), ThreadPoolExecutor(2) as pool:
            pair = [self._workers.get(number) or self.worker(number) for number in (0, 1)]
            return list(pool.map(lambda worker: worker.run(trial), pair))

    def leave_asleep(self, worker: Worker, trial: Trial, *, idle: bool) -> Future[Observation]:
        """Start a trial that will stall. If it is idle, another worker takes its place."""

        def run() -> Observation:
            try:
                seen = worker.run(trial)
                self.spending.note(trial, seen, alone=False)
                return seen
            finally:
                with self._changed:
                    del self._sleepers[worker]
                    self._changed.notify_all()

        with self._changed:
            self._sleepers[worker] = idle
            self._changed.notify_all()
        thread = ThreadPoolExecutor(1)
        sleeping = thread.submit(run)
        thread.shutdown(wait=False)
        return sleeping

    @property
    def has_sleepers(self) -> bool:
        return bool(self._sleepers)

    def awake_besides(self, worker: Worker) -> Worker:
        """A worker to borrow while running alone."""
        others = (self._workers.get(number) or self.worker(number) for number in itertools.count())
        return next(other for other in others if other not in {worker, *self._sleepers})

    def submit(self, task: Task, priority: int = 0) -> None:
        """The lowest priority goes first, then the earliest."""
        with self._changed:
            heapq.heappush(self._queue, (priority, next(self._tickets), task))
            self._changed.notify_all()

    def submit_to_first(self, task: Task) -> None:
        """For the worker that ran the baseline, ahead of all else."""
        with self._changed:
            self._for_the_first.append(task)
            self._changed.notify_all()

    def share[T](self, worker: Worker, tasks: Sequence[Callable[[Worker], T]]) -> list[T]:
        """Do these now, with the help of any worker that falls idle meanwhile."""
        jobs = [(task, Future[T]()) for task in tasks]
        waiting = iter(jobs)

        def work(where: Worker) -> None:
            for task, answer in waiting:
                try:
                    answer.set_result(task(where))
                except Exception as error:
                    answer.set_exception(error)

        for _ in jobs[1 : self.jobs]:
            self.submit(work)
        work(worker)
        return [answer.result() for _, answer in jobs]

    def drain(self) -> None:
        """Work until the queue is empty, counting what tasks add to it."""
        numbers = range(self.jobs + RESERVES)
        with ThreadPoolExecutor(len(numbers)) as pool:
            try:
                for shift in [pool.submit(self._work, number) for number in numbers]:
                    shift.result()
            except BaseException:
                self.project.cancel.set()
                raise

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()

    @property
    def workers(self) -> list[Worker]:
        return list(self._workers.values())

    def _work(self, number: int) -> None:
        with self._hiring[number]:
            pass  # take no task while this worker is still being readied
        if number not in self._workers and self.hiring_s > CHEAP_COPY_S:
            # A costly copy pays only for work that has already taken as long as it would.
            with self._changed:
                self._changed.wait_for(self._is_over, self.hiring_s)
        while task := self._take(number):
            try:
                task(self.worker(number))
            except Cancelled:
                pass
            except BaseException:
                self.project.cancel.set()
                raise
            finally:
                with self._changed:
                    self._busy -= 1
                    self._changed.notify_all()

    def _is_over(self) -> bool:
        return self.project.cancel.is_set() or not (
            self._queue or self._for_the_first or self._busy
        )

    def _take(self, number: int) -> Task | None:
        own = self._for_the_first if number == 0 else []

        def is_needed() -> bool:
            at_once = self.jobs + list(self._sleepers.values()).count(True)
            if not self._queue or self._busy >= at_once or number >= at_once:
                return False
            # A new copy is made only for work that the existing ones leave waiting.
            return number in self._workers or self._busy >= min(number, len(self._workers))

        with self._changed:
            self._changed.wait_for(lambda: self._is_over() or own or is_needed())
            if self._is_over():
                return None
            self._busy += 1
            self._changed.notify_all()
            return own.pop() if own else heapq.heappop(self._queue)[2]

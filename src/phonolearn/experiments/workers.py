"""The one runner of many jobs: in this process, on all cores, or on a Dask cluster."""

import logging
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from phonolearn.errors import InputError, error

Progress = Callable[[float], None]
"""Called with the share of the work that is done. Raising from it cancels the work."""

MOST_JOBS = 1_024
WORTH_PROCESSES = 5.0  # seconds of remaining work that repay starting other processes
CONNECTION_SECONDS = 10
WATCH_SECONDS = 0.5  # between looks at whether the other processes are still there


@dataclass(frozen=True, kw_only=True)
class Workers:
    """Where runs are done. The results are the same wherever that is.

    Parameters
    ----------
    jobs
        How many cores to use. All of them, if not given.
    scheduler
        The address of a Dask scheduler whose workers do the runs (needs the extra 'cluster').
    """

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not (type(self.jobs) is int and 1 <= self.jobs <= MOST_JOBS):
            raise error("bad-setting", f"--jobs is {self.jobs}.", f"Use 1 to {MOST_JOBS:,}.")
        if self.jobs is not None and self.scheduler is not None:
            raise error("bad-setting", "--jobs has no effect with --scheduler.", "Leave one out.")

    @property
    def cores(self) -> int:
        return self.jobs or os.process_cpu_count() or 1

    def map[T](
        self,
        jobs: Sequence[Callable[..., T]],
        progress: Progress | None = None,
        finished: Callable[[int, T], None] | None = None,
    ) -> list[T]:
        """The result of each job, in order. `finished` hears of each as soon as it is done.

        A job that runs in this process is given the keywords `threads` and `progress`.
        """
        results: dict[int, T] = {}

        def report(share: float = 0) -> None:
            if progress:
                progress((len(results) + share) / len(jobs))

        with closing(self._completed(jobs, report)) as completed:
            for number, result in completed:
                results[number] = result
                if finished:
                    finished(number, result)
                report()
        return [results[number] for number in range(len(jobs))]

    def _completed[T](
        self, jobs: Sequence[Callable[..., T]], report: Progress
    ) -> Generator[tuple[int, T]]:
        waiting = list(enumerate(jobs))
        if self.scheduler is not None:
            yield from _on_cluster(waiting, self.scheduler)
            return
        # Unless told how many cores to use, see first whether the jobs are too quick to share.
        seconds = 0.0 if self.jobs is None else WORTH_PROCESSES
        for number, job in waiting:
            left = len(jobs) - number
            if min(self.cores, left) > 1 and seconds * left >= WORTH_PROCESSES:
                yield from _on_cores(waiting[number:], min(self.cores, left))
                return
            began = time.perf_counter()
            result = job(threads=self.cores, progress=report)
            # The first job also loads and compiles, so it is a poor guide unless it was long.
            seconds = max(0, time.perf_counter() - began - (0 if number else 2))
            yield number, result


def _numbered[T](job: tuple[int, Callable[[], T]]) -> tuple[int, T]:
    return job[0], job[1]()


def _on_cores[T](jobs: list[tuple[int, Callable[..., T]]], cores: int) -> Generator[tuple[int, T]]:
    from joblib import Parallel, delayed

    options = {"return_as": "generator_unordered", "batch_size": 1, "max_nbytes": None}
    with Parallel(cores, initializer=follow_parent, initargs=(os.getpid(),), **options) as parallel:
        try:
            with deaf_to_ctrl_c():
                results = parallel(map(delayed(_numbered), jobs))
            try:
                while result := next(results, None):
                    yield result
            finally:
                # This ends the workers as closing would, but without joblib's warning.
                with suppress(CancelledError):
                    results.throw(CancelledError())
        except BrokenExecutor:
            raise _lost_worker("Try fewer --jobs.") from None


@contextmanager
def deaf_to_ctrl_c() -> Iterator[None]:
    """Processes that start meanwhile stay deaf. A terminal sends Ctrl-C to every one of them."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it later would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def follow_parent(parent: int) -> None:
    """Leave Ctrl-C to a worker's parent, and end the worker however the parent ends."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":  # where an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()


def _lost_worker(remedy: str) -> InputError:
    return error("lost-worker", "A worker was killed, perhaps for want of memory.", remedy)


def _on_cluster[T](
    jobs: list[tuple[int, Callable[..., T]]], address: str
) -> Generator[tuple[int, T]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        remedy = 'Install the extra: pip install ".[cluster]" in phonolearn\'s folder.'
        raise error("no-dask", "--scheduler needs Dask.", remedy) from None
    try:
        client = Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as fault:
        remedy = "Give the address that `dask scheduler` printed."
        raise error(
            "no-scheduler", f"No scheduler answers at {address}: {fault}.", remedy
        ) from None
    with _without_errors(logging.getLogger("distributed.client")), client:
        try:
            yield from _gathered(client, jobs)
        except KilledWorker:
            raise _lost_worker("Give the workers more.") from None
        except Exception as fault:
            # Dask has many exceptions for this, depending on what it was doing.
            if client.status == "running" and not isinstance(fault, OSError | CancelledError):
                raise
            message = f"The scheduler at {address} was lost."
            raise error("no-scheduler", message, "Start it, and give the command again.") from None


@contextmanager
def _without_errors(log: logging.Logger) -> Iterator[None]:
    """Dask logs tracebacks for a lost scheduler, of which our own error tells."""

    def mild(record: logging.LogRecord) -> bool:
        return record.levelno < logging.ERROR

    log.addFilter(mild)
    try:
        yield
    finally:
        log.removeFilter(mild)


def _gathered[T](client: Any, jobs: list[tuple[int, Callable[..., T]]]) -> Generator[tuple[int, T]]:
    done: queue.SimpleQueue[Any] = queue.SimpleQueue()
    futures = [client.submit(_numbered, job, pure=False) for job in jobs]
    for future in futures:
        future.add_done_callback(done.put)
    left, staffed = len(futures), True
    while left:
        try:
            future = done.get(timeout=WATCH_SECONDS)
        except queue.Empty:
            was_staffed, staffed = staffed, bool(client.nthreads())
            if was_staffed and not staffed:
                logging.getLogger(__name__).info("The scheduler has no workers. Waiting for one.")
        else:
            left -= 1
            yield future.result()


class Shipped[T]:
    """A value that many jobs share. Each worker unpacks it once, and so compiles it once."""

    def __init__(self, value: T) -> None:
        self._value, self._packed = value, b""

    def __call__(self) -> T:
        return self._value

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        self._packed = self._packed or cloudpickle.dumps(self._value)
        return _unpacked, (self._packed,)


@lru_cache(maxsize=8)
def _unpacked(packed: bytes) -> Shipped[Any]:
    import cloudpickle

    return Shipped(cloudpickle.loads(packed))

"""Work in other processes, so that nothing holds up the page and anything can be stopped."""

import gc
import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from queue import Empty, LifoQueue
from typing import Any

from phonolearn.errors import InputError, Problem, Stop
from phonolearn.experiments.workers import Progress, deaf_to_ctrl_c, follow_parent

MOST_WORKERS, MOST_IDLE = 6, 2
GLANCE = 0.05  # seconds between looks at a worker, and between its reports
WORTH_A_WORKER = 0.5  # seconds that a job waits before another worker is started
_LOST = Problem("lost-worker", "The work was cut off, perhaps for want of memory.", "Try again.")


@dataclass(eq=False)
class Job:
    """One call. When it is no longer `running`, it has a `value` or `problems`, or is cancelled."""

    running: bool = True
    share: float = 0
    value: Any = None
    problems: tuple[Problem, ...] = ()
    enough: bool = False
    """Set this to have `Stop` raised from the call's `progress`."""
    deadline: float | None = field(default=None, repr=False)

    def cancel(self, grace: float = 0.5) -> None:
        """Its worker is killed unless it stops within `grace` seconds. A new one takes a few."""
        if self.running:
            self.deadline, self.running = time.monotonic() + grace, False

    @property
    def cancelled(self) -> bool:
        return self.deadline is not None

    @property
    def succeeded(self) -> bool:
        return not (self.running or self.cancelled or self.problems)

    def end(self, value: Any, problems: tuple[Problem, ...]) -> None:
        self.value, self.problems, self.running = value, problems, False


class _Cancelled(Exception):
    pass


def attempt(function: Callable[..., Any], *arguments: Any) -> tuple[Any, tuple[Problem, ...]]:
    """What a call returns, or what went wrong."""
    try:
        return function(*arguments), ()
    except _Cancelled:
        return None, ()
    except Stop:
        return None, (Problem("stopped", "It was stopped before it had found anything."),)
    except InputError as fault:
        return None, fault.problems
    except Exception as fault:
        logging.getLogger(__name__).exception("A job failed.")
        message = f"phonolearn itself has failed: {fault!r}."
        return None, (Problem("failure", message, "Please report this, with your sources."),)


def _serve(line: Connection, make_desk: Callable[[Progress], Any], parent: int) -> None:
    """A worker's life. It is sent a call, or an exception to raise in the call in hand."""
    follow_parent(parent)
    # Killing a worker orphans the locks of its own workers. joblib frees them, and would say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    gc.set_threshold(200_000)  # as in the program itself
    reported = 0.0

    def progress(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported >= GLANCE:
            reported = time.monotonic()
            if line.poll():
                raise line.recv()
            line.send(float(share))

    desk = make_desk(progress)
    with suppress(EOFError, OSError):
        line.send(None)
        while True:
            if isinstance(call := line.recv(), tuple):
                reported = 0.0
                line.send(attempt(call[0], desk, *call[1:]))


class _Worker:
    def __init__(self, make_desk: Callable[[Progress], Any]) -> None:
        # A fork would copy the server's threads' locks, and its listening socket.
        context = multiprocessing.get_context("spawn")
        self.line, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, make_desk, os.getpid()))
        with deaf_to_ctrl_c(), theirs:
            self.process.start()

    def carry_out(self, job: Job, call: tuple[Any, ...]) -> bool:
        """Whether the worker is fit for another job afterwards."""
        self.line.send(call)
        told = False
        while job.deadline is None or time.monotonic() < job.deadline:
            if (job.cancelled or job.enough) and not told:
                self.line.send(_Cancelled() if job.cancelled else Stop())
                told = True
            if self.line.poll(GLANCE):
                if not isinstance(message := self.line.recv(), float):
                    job.end(*message)
                    return True
                job.share = message
        return False


class WorkerPool:
    """Each worker has a desk, made by `make_desk`, which is the first argument of every call."""

    def __init__(self, make_desk: Callable[[Progress], Any]) -> None:
        self._make_desk, self._lock = make_desk, threading.Lock()
        self._workers: set[_Worker] = set()
        self._idle: LifoQueue[_Worker] = LifoQueue()  # the last one used has the record in hand
        self._starting = self._closed = False
        self._hire()

    def start(self, function: Callable[..., Any], *arguments: Any) -> Job:
        job = Job()
        threading.Thread(
            target=self._see_to, args=(job, (function, *arguments)), daemon=True
        ).start()
        return job

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in [*self._workers]:
            self._dismiss(worker)

    def _hire(self) -> None:
        with self._lock:
            if self._starting or self._closed or len(self._workers) >= MOST_WORKERS:
                return
            self._workers.add(worker := _Worker(self._make_desk))
            self._starting = True
        threading.Thread(target=self._welcome, args=(worker,), daemon=True).start()

    def _welcome(self, worker: _Worker) -> None:
        with suppress(EOFError, OSError):  # the job that gets a dead worker tells of it
            worker.line.recv()
        self._idle.put(worker)
        self._starting = False

    def _dismiss(self, worker: _Worker) -> None:
        worker.process.kill()
        worker.process.join()
        self._workers.discard(worker)

    def _see_to(self, job: Job, call: tuple[Any, ...]) -> None:
        while True:
            try:
                worker = self._idle.get(timeout=WORTH_A_WORKER)
                break
            except Empty:
                if job.cancelled or self._closed:
                    return
                self._hire()
        try:
            fit = job.cancelled or worker.carry_out(job, call)
        except EOFError, OSError:
            fit = False
            job.end(None, (_LOST,))
        if fit and self._idle.qsize() < MOST_IDLE:
            self._idle.put(worker)
            return
        self._dismiss(worker)
        if job.cancelled and self._idle.empty():
            self._hire()

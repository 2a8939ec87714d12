import os
import time
from contextlib import closing

import errands
import pytest

from phonolearn.gui.pool import WorkerPool


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def finished(job):
    until(lambda: not job.running)
    return job


def is_alive(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.skipif(os.name != "posix", reason="it asks after processes by signal")
def test_any_job_can_be_stopped_and_none_holds_up_another():
    with closing(WorkerPool(errands.desk)) as pool:
        first = finished(pool.start(errands.process)).value
        job = pool.start(errands.heedful)
        until(lambda: job.share)
        job.cancel(grace=30)
        job = pool.start(errands.heedful)
        job.enough = True
        assert "stopped" in str(finished(job).problems[0])
        job = pool.start(errands.heedless)
        until(lambda: job.share)
        assert is_alive(first)
        second = finished(pool.start(errands.process)).value
        assert job.running
        job.cancel(grace=0.1)
        until(lambda: not (is_alive(first) and is_alive(second)))
        assert not job.succeeded
        assert "cut off" in str(finished(pool.start(errands.fatal)).problems[0])
        last = finished(pool.start(errands.process)).value
    assert not is_alive(last)

import multiprocessing
import operator
import os
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from arena.workers import executor
from arena.workers.executor import WorkerError, run_jobs


@pytest.fixture(params=["as it can", "by spawning"])
def _started(request, monkeypatch):
    if request.param == "by spawning":
        monkeypatch.setattr(executor, "_can_fork", lambda: False)


def test_one_worker_is_this_process():
    assert list(run_jobs(operator.call, [os.getpid] * 3, workers=1)) == [os.getpid()] * 3
    assert list(run_jobs(abs, [])) == list(run_jobs(abs, [], workers=2)) == []


def test_left_to_choose_it_spawns_no_process_for_a_short_run(monkeypatch):
    monkeypatch.setattr(executor, "_can_fork", lambda: False)
    monkeypatch.setattr(executor, "_SPAWN_SECONDS", 60)
    assert set(run_jobs(operator.call, [os.getpid] * 9)) == {os.getpid()}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_it_forks_beside_numpys_idle_threads_but_beside_no_other():
    script = "import numpy; from arena.workers.executor import _can_fork; assert _can_fork()"
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "2"})
    done = threading.Event()
    threading.Thread(target=done.wait, args=[60]).start()
    assert not executor._can_fork()
    done.set()


@pytest.mark.usefixtures("_started")
def test_results_keep_the_order_of_the_jobs():
    jobs = [os.getpid, os.getpid, *(partial(abs, -number) for number in range(50))]
    first, second, *numbers = run_jobs(operator.call, jobs, workers=2)
    assert first == os.getpid() != second
    assert numbers == list(range(50))


@pytest.mark.usefixtures("_started")
def test_a_dead_worker_is_an_error_and_not_a_hang():
    with pytest.raises(WorkerError, match="a worker process died"):
        list(run_jobs(operator.call, [os.getpid, partial(os._exit, 1), os.getpid], workers=2))


@pytest.mark.usefixtures("_started")
def test_a_jobs_error_comes_back_and_ends_the_jobs_in_hand():
    before = set(multiprocessing.active_children())
    with pytest.raises(ValueError, match="invalid literal"):
        list(run_jobs(operator.call, [os.getpid, partial(int, "x"), partial(time.sleep, 3600)], workers=2))
    assert set(multiprocessing.active_children()) <= before

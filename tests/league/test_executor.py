import functools
import multiprocessing
import operator
import os
import time

import pytest

from arena.league.executor import WorkerError, run_jobs


def jobs_after_a_slow_one(*jobs):
    """`operator.call` runs these. The first runs in this process, and is slow so that no other does."""
    return [functools.partial(time.sleep, 0.3), *jobs]


def test_one_worker_is_this_process():
    assert list(run_jobs(operator.call, [os.getpid] * 3, workers=1)) == [os.getpid()] * 3


def test_left_to_choose_it_starts_no_process_for_a_short_run():
    assert (
        list(run_jobs(operator.call, [multiprocessing.active_children] * 9))
        == [multiprocessing.active_children()] * 9
    )
    assert list(run_jobs(abs, [])) == list(run_jobs(abs, [], workers=2)) == []


def test_results_keep_the_order_of_the_jobs():
    jobs = jobs_after_a_slow_one(os.getpid, *(functools.partial(abs, -number) for number in range(50)))
    _, pid, *numbers = run_jobs(operator.call, jobs, workers=2)
    assert pid != os.getpid()
    assert numbers == list(range(50))


@pytest.mark.slow
def test_a_dead_worker_is_an_error_and_not_a_hang():
    with pytest.raises(WorkerError, match="a worker process died"):
        list(run_jobs(operator.call, jobs_after_a_slow_one(functools.partial(os._exit, 1), os.getpid), 2))


def test_a_jobs_error_comes_back_and_ends_the_jobs_in_hand():
    before = set(multiprocessing.active_children())
    jobs = jobs_after_a_slow_one(functools.partial(int, "x"), functools.partial(time.sleep, 3600))
    with pytest.raises(ValueError, match="invalid literal"):
        list(run_jobs(operator.call, jobs, workers=2))
    assert set(multiprocessing.active_children()) <= before

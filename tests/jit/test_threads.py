import pytest

from arena.jit.threads import in_threads


@pytest.mark.parametrize("threads", [1, 3])
def test_each_chunk_is_done_once(threads):
    done = []
    in_threads(lambda _, start, stop: done.extend(range(start, stop)), 1001, threads, 10)
    assert sorted(done) == list(range(1001))


def test_an_interruption_stops_the_other_threads_too():
    def job(thread, start, stop):
        if thread == 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        in_threads(job, 10**15, 2, 1)

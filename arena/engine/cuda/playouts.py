"""Whole random battles on a GPU."""

import numpy as np
from numba import cuda

from arena.engine.cuda.entries import play_battles
from arena.engine.cuda.launching import launch, new_gpu_work, require_gpu, threads_for
from arena.engine.playouts import TOTALS, Playouts, summed
from arena.engine.state.records import BATTLE, Array
from arena.engine.state.rule_set import Rules


def run_gpu_playouts(rules: Rules, setups: Array, count: int, seed: int) -> Playouts:
    require_gpu()
    threads = threads_for(max(1, count))
    states, work = cuda.device_array(threads, BATTLE), new_gpu_work(threads)
    shared = (states, cuda.to_device(rules.tables), work, cuda.to_device(setups), seed)
    totals = cuda.to_device(np.zeros((threads, TOTALS), np.int64))
    # One battle a thread in each launch, so that Ctrl-C is heard and a display's watchdog is not roused.
    for start in range(0, count, threads):
        launch(play_battles, threads, *shared, start, min(count, start + threads), totals)
    return summed(count, totals.copy_to_host())

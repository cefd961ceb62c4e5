"""The processes that a bot starts. One that leaves its parent or its session is still found, and ended."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Collection

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, have descendants whose parents end become this process's children. A fork does not inherit it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def children() -> list[psutil.Process]:
    if sys.platform == "linux":
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return []  # the usual case, which this tells far sooner than a look at every process
    return psutil.Process().children()


def end_children(spared: Collection[int] = ()) -> None:
    """End this process's children but the spared, with all theirs. Those started meanwhile are met on the next pass."""
    while doomed := [child for child in children() if child.pid not in spared]:
        for child in doomed:
            end_tree(child)
        if psutil.wait_procs(doomed, timeout=5)[1]:
            return  # one that this account may not end


def end_tree(root: psutil.Process) -> None:
    with contextlib.suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                process.kill()

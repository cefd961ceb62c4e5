"""A bot that plays in another checkout's Python, under the default rules there.

git worktree add ../released 7a3713c && python ../released/run.py test --version
arena match champion benchmarks/other_checkout.py:python=../released/.venv/bin/python --ruleset classic
"""

import functools
import json
import os
import subprocess
from pathlib import Path

import arena

_SERVE = """
import json, sys, arena
for asked in map(json.loads, sys.stdin):
    if "agent" in asked:
        agent = arena.make_agent(asked["agent"], asked["seed"])
    else:
        print(agent.act(arena.load_view(asked)), flush=True)
"""


@functools.cache
def _process(python: Path, _owner: int) -> subprocess.Popen[str]:
    """One for each of a match's workers. It ends when its input does."""
    return subprocess.Popen(
        [python, "-P", "-c", _SERVE], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


class Visitor:
    def __init__(self, python: Path, seed: int = 0, agent: str = "champion") -> None:
        self._process = _process(python, os.getpid())
        self._tell({"agent": agent, "seed": seed})

    def _tell(self, message: object) -> None:
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def act(self, view: arena.View) -> arena.Action:
        assert self._process.stdout
        self._tell(view.to_json(derived=False))
        return arena.Action.parse(self._process.stdout.readline())

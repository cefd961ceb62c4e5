import json
import sys
import textwrap
from typing import NamedTuple

import pytest

from arena.cli import main
from arena.league.hosts import hosts


class Run(NamedTuple):
    status: object  # 0, another number, or the message of an error
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.status
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture(scope="module", autouse=True)
def _no_bot_outlives_its_tests():
    yield
    hosts.close()


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the `arena` command in this process."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["arena", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Run(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def write_bot(tmp_path):
    """Write a bot whose `act` runs these lines and then plays at random. Returns its path."""

    def write_bot(name, act="pass", top=""):
        path = tmp_path / f"{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        body = textwrap.indent(textwrap.dedent(act).strip(), " " * 8)
        path.write_text(
            f"import os, random, sys, time\nimport arena\n{textwrap.dedent(top)}\n\nclass Bot:\n"
            f"    def act(self, view):\n{body}\n        return random.choice(view.legal_actions())\n",
            "utf-8",
        )
        return str(path)

    return write_bot

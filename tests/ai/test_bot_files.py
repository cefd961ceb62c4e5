"""A bot's file loads as `python bot.py` would load it, however many bots there are."""

import os
import pickle
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import arena
from arena.ai.fingerprint import MAX_FILES, fingerprint
from arena.ai.registry import AgentError


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text))
        return tmp_path / next(iter(files))

    return write


def bot(top="", answer="helper.NAME"):
    return f"{top}\nclass Bot:\n    def act(self, view):\n        return {answer}\n"


WAYS = {
    "at the top": (bot("import helper"), "helper.py"),
    "when it acts": (bot(answer="__import__('helper').NAME"), "helper.py"),
    "by importlib": (bot("import importlib", "importlib.import_module('helper').NAME"), "helper.py"),
    "in a package": (bot("from helper import inner", "inner.NAME"), "helper/inner.py"),
    "named as the library's": (bot("import statistics", "statistics.NAME"), "statistics.py"),
    "named as an installed one": (bot("import rich", "rich.NAME"), "rich.py"),
    "on a path that it adds": (
        bot(
            "import sys, pathlib\nsys.path.append(str(pathlib.Path(__file__).parent / 'src'))\nimport helper"
        ),
        "src/helper.py",
    ),
}


@pytest.mark.parametrize(("code", "helper"), WAYS.values(), ids=WAYS)
def test_each_bot_gets_its_own_neighbour_and_the_program_keeps_its_own(write, code, helper):
    import rich

    path, modules = list(sys.path), {name: sys.modules.get(name) for name in ("helper", "statistics")}
    agents = [
        arena.make_agent(write({f"{name}/bot.py": code, f"{name}/{helper}": f"NAME = '{name}'"}))
        for name in "ab"
    ]
    assert [agent.act(None) for agent in agents * 2] == list("abab")
    assert (sys.path, sys.modules["rich"]) == (path, rich)
    assert modules == {name: sys.modules.get(name) for name in modules}


def test_a_bot_does_not_get_another_bots_neighbour(write):
    arena.make_agent(write({"a/bot.py": bot("import helper"), "a/helper.py": ""}))
    with pytest.raises(AgentError, match="No module named 'helper'"):
        arena.make_agent(write({"b/bot.py": bot("import helper")}))


def test_a_classmates_bot_called_random_takes_nobodys_random(write):
    file = write(
        {
            "mine.py": bot("import random", "random.choice('x')"),
            "random.py": bot("import random", "random.choice('y')"),
        }
    )
    assert [arena.make_agent(one).act(None) for one in (file, file.with_name("random.py"))] == ["x", "y"]


@pytest.mark.parametrize("edited", ["bot.py", "helper.py", "table.dat"])
def test_an_edit_is_seen_even_if_it_keeps_the_size_and_the_time(write, edited):
    top = "import helper, pathlib\nTABLE = pathlib.Path(__file__).with_name('table.dat').read_text()"
    file = write(
        {"bot.py": bot(top, "'1' + helper.NAME + TABLE"), "helper.py": "NAME = '1'", "table.dat": "1"}
    )
    old, stat = arena.make_agent(file), file.with_name(edited).stat()
    assert type(arena.make_agent(file)) is type(old)
    write({edited: file.with_name(edited).read_text().replace("1", "2")})
    os.utime(file.with_name(edited), ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert (old.act(None), arena.make_agent(file).act(None).count("2")) == ("111", 1)


def test_what_a_bot_pickles_in_one_run_it_reads_in_the_next(write):
    code = """
        import pathlib, pickle, helper
        class Memory: pass
        class Bot:
            def act(self, view):
                file = pathlib.Path(__file__).with_name("memory")
                if not file.exists():
                    file.write_bytes(pickle.dumps([Memory(), helper.Net()]))
                return [type(one) for one in pickle.loads(file.read_bytes())] == [Memory, helper.Net]
        """
    file = write({"bot.py": code, "helper.py": "class Net: pass"})
    subprocess.run(
        [sys.executable, "-c", f"import arena; arena.make_agent({str(file)!r}).act(None)"], check=True
    )
    agent = arena.make_agent(file)
    assert agent.act(None) and type(pickle.loads(pickle.dumps(agent))) is type(agent)


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"bot.py": bot() + "class Better(Bot): pass"}, "Better"),
        ({"bot.py": "from mine import Bot", "mine.py": bot()}, "Bot"),
        (
            {
                "bot.py": "from arena import Agent\nfrom arena.ai.tree.agent import TreeAgent\nfrom mine import Bot",
                "mine.py": bot(),
            },
            "Bot",
        ),
        ({"bot.py": "from arena.ai.random_agent import RandomAgent\nclass Mine(RandomAgent): pass"}, "Mine"),
        ({"bot.py": bot() + "class Sparring:\n    def act(self, view): pass"}, "Bot"),
    ],
)
def test_the_evident_bot_plays(write, files, name):
    assert type(arena.make_agent(write(files))).__name__ == name


def test_a_users_kernel_is_compiled_again_when_one_beside_it_is_edited(write):
    code = "from arena.jit.kernel import entry\nfrom helper import inner\n@entry\ndef outer():\n    return inner()\n"
    helper = "from arena.jit.kernel import kernel\nfrom deeper import SIZE\n@kernel\ndef inner():\n    return SIZE\n"
    file = write({"bot.py": bot(code, "outer()"), "helper.py": helper, "deeper.py": "SIZE = 1"})
    first = arena.make_agent(file).act(None)
    write({"deeper.py": "SIZE = 2"})
    assert (first, arena.make_agent(file).act(None)) == (1, 2)


def test_a_fingerprint_holds_what_the_code_names_and_nothing_else(write, tmp_path):
    code = "import helper\nfrom pkg import inner\nSETTINGS, COMMON, BOOKS = 'my settings.json', '../common', '*.book'"
    named = ["helper.py", "deeper.py", "pkg/inner.py", "my settings.json", "table.dat", "one.book", "net.pt"]
    others = ["rival.py", "notes.txt", "out.json", "bot.log", "pkg/.hidden", "pkg/results/games.db"]
    file = write(
        {"me/bot.py": code, "common/shared.py": ""}
        | {f"me/{name}": "" for name in named + others}
        | {"me/helper.py": "import deeper", "me/my settings.json": '{"table": "table.dat"}'}
    )
    assert set(fingerprint([file])) == {
        file,
        tmp_path / "common/shared.py",
        *(file.parent / name for name in named),
    }


def test_a_fingerprint_is_bounded_beside_huge_and_many_files_and_still_sees_them_change(write, monkeypatch):
    file = write({"bot.py": "DATA = 'data'"} | {f"data/{number}": "" for number in range(MAX_FILES + 50)})
    with (huge := file.with_name("a.npy")).open("wb") as opened:
        opened.truncate(10**9)
    read_bytes = Path.read_bytes
    monkeypatch.setattr(
        Path, "read_bytes", lambda path: pytest.fail("it is read") if path == huge else read_bytes(path)
    )
    before = fingerprint([file])
    os.utime(huge, (time.time() + 5,) * 2)
    assert len(before) <= MAX_FILES and fingerprint([file])[huge] != before[huge]

"""The examples of the manual run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import arena
from arena.ai.tactician.weights import load_weights
from arena.cli import commands_loaded
from arena.content.maps import read_map
from arena.league.match import play_match
from tests.browser import rig

ROOT = Path(__file__).parents[1]
PAGES = {page.stem: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
SERVER = "http://127.0.0.1:8000"

# Added to a page's commands to keep them short. Of two values for an option, the later counts.
SMALL = {
    "match": "--games 2",
    "check": "--games 2 --time-limit 60",
    "tournament": "--games 2 --time-limit 60",
    "mistakes": "--games 1",
    "balance": "--battles 20 --agent greedy --search-games 1",
    "samples generate": "--count 300",
    "train mlp": "--epochs 1 --games 2",
    "train imitate": "--samples 1000 --rounds 1",
    "train reinforce": "--games 2 --rounds 1",
    "train selfplay": "--generations 1 --games 2000 --trial-games 200",
    "train team": "--trial-games 2",
    "train tactician": "--games 2",
    "train fsm": "--generations 1 --population 3 --sparring 1 --games 2",
}
SCORING = ("match", "check", "tournament", "balance", "mistakes")
# These wait for a person or another machine. Their options are checked below, and other tests run them.
NOT_RUN = re.compile(r"^arena (serve|label|ban|backup) |--cluster|--invite|^arena connect (?!.*--against)")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [
        shlex.split(line, comments=True)[1:]
        for line in lines
        if re.match("arena ", line) and not NOT_RUN.search(line + " ")
    ]


def run_python_in(page, server=SERVER):
    """In order, as one session. A block that starts with a file's name is saved under it."""
    session = {}
    for block in blocks(page, "python"):
        if named := re.match(r"# (\w+\.py)\n", block):
            Path(named[1]).write_text(block)
        else:
            exec(compile(block.replace(SERVER, server), PAGES[page].name, "exec"), session)
    return session


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """What the pages take the reader to have."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("class").mkdir()
    for name in ("mine.py", "class/ada.py"):
        Path(name).write_text(blocks("bots", "python")[0])
    for name in ("bot.py", "my_bot.py"):
        Path(name).write_text(blocks("README", "python")[0])
    Path("team.json").write_text(blocks("formats", "json")[0])
    shutil.copy(ROOT / "tests/stored/samples-v1.jsonl", "samples.jsonl")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") and page not in ("gpu", "protocol", "tutorial")]
)
def test_the_python_in_a_page_runs(checkout, page):
    assert len(run_python_in(page)) > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page) and page not in ("protocol", "tutorial")]
)
def test_the_commands_in_a_page_run_in_small(checkout, run_arena, page):
    run_python_in(page)
    for words in commands(page):
        small = SMALL.get(" ".join(words[:2])) or SMALL.get(words[0], "")
        if words[:2] == ["train", "team"]:
            small += " --minutes 0" if "--minutes" in words else " --games 1"
        printed = run_arena(*words, *small.split())
        assert "%" in printed if words[0] in SCORING else printed


@pytest.mark.slow
def test_the_protocols_clients_play_on_a_server(checkout, tmp_path, run_arena, capsys):
    with rig.running(tmp_path, "serve", "--bot-after", 0, "--bot-seconds", rig.PATIENCE) as site:
        run_python_in("protocol", site.url)
        assert "'winner'" in capsys.readouterr().out
        for words in commands("protocol"):
            assert " in match " in run_arena(*words, "--url", site.url, "--games", 1)
        if not (modules := ROOT / "node_modules").exists():
            pytest.skip("the JavaScript client needs Node.js")
        shutil.copytree(
            modules, "node_modules", ignore=shutil.ignore_patterns("@biomejs", "puppeteer*", ".bin")
        )
        Path("client.mjs").write_text(blocks("protocol", "js")[0].replace(SERVER, site.url))
        with subprocess.Popen(["node", "client.mjs"], stdout=subprocess.PIPE, text=True) as client:
            result = client.stdout.readline()
            client.kill()
        assert "winner" in result


@pytest.mark.parametrize(
    ("page", "read"),
    [
        ("formats", arena.check_team),
        ("maps", read_map),
        ("tactician", load_weights),
        ("rulesets", lambda path: arena.load_rules(ruleset=path)),
    ],
)
def test_the_file_in_a_page_opens(tmp_path, page, read):
    (tmp_path / "file.json").write_text(*blocks(page, "json"))
    assert read(tmp_path / "file.json")


@pytest.mark.parametrize("page", PAGES)
def test_each_command_that_a_page_names_has_the_options_given(page):
    root = typer.main.get_command(commands_loaded())
    for line in re.findall(r"(?:`|^)arena ([a-z][^`#\n]*)", PAGES[page].read_text("utf-8"), re.M):
        command, words = root, line.split()
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        offered = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", line)) <= offered, line


def test_a_view_and_a_unit_have_what_the_page_says():
    text, view = (ROOT / "docs/bots.md").read_text("utf-8"), arena.new_battle().view(0)
    table = text[text.index("## The view") : text.index("An action has")]
    names = [
        name for cell in re.findall(r"^\| (`.*?) \|", table, re.M) for name in re.findall(r"`(\w+)", cell)
    ]
    fields = re.findall(
        r"`(\w+[a-z])`", re.sub(r"\(.*?\)", "", text[text.index("A unit has") :].split("\n\n")[0])
    )

    assert [name for name in names if not hasattr(view, name)] == ["str"]
    assert [field for field in fields if not hasattr(view.me, field)] == []


@pytest.mark.parametrize(
    "page", [ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *PAGES.values()], ids=lambda page: page.stem
)
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page for page in PAGES if f"docs/{page}.md" not in readme] == ["README"]


def test_the_readmes_first_bot_wins_four_in_five_against_random(checkout):
    assert play_match("bot.py:Bot", "random", 200, workers=1).wins >= 160

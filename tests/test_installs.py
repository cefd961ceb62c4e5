"""Arena installed outside the checkout, from a wheel and from a git URL, read-only and with none of the extras."""

import contextlib
import json
import os
import shutil
import stat
import subprocess
import sys
import time
import urllib.request
import venv
from pathlib import Path

import pytest

from tests.server.harness import free_port

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
# Root ignores permissions unless it gives up its capabilities.
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
AS_A_USER = (
    ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if IS_ROOT and shutil.which("setpriv") else []
)
pytestmark = pytest.mark.slow


def wheel(source):
    subprocess.run([*PIP, "wheel", "--no-deps", "-w", source.parent, source], check=True)
    return next(source.parent.glob("*.whl"))


def git_url(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in ("init -q", "add -A", "commit -q -m all"):
        subprocess.run([*git, *words.split()], check=True)
    return f"git+{source.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def home(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("installed")
    left_out = shutil.ignore_patterns(
        ".git", ".venv", ".*_cache", "*.egg-info", "node_modules", "build", "runs"
    )
    source = shutil.copytree(ROOT, home / "source", ignore=left_out)
    venv.create(home / "venv")
    subprocess.run([*PIP, "--python", program(home, "python"), "install", request.param(source)], check=True)
    folders = [path for path in (home / "venv").rglob("*") if path.is_dir()]
    for folder in folders:
        folder.chmod(stat.S_IRUSR | stat.S_IXUSR)
    yield home
    for folder in folders:
        folder.chmod(stat.S_IRWXU)


def program(home, name):
    return shutil.which(name, path=home / "venv" / ("Scripts" if os.name == "nt" else "bin"))


def arena(home, *words, **options):
    environment = os.environ | {"XDG_CACHE_HOME": str(home / "cache")}
    return subprocess.Popen(
        [*AS_A_USER, program(home, "arena"), *words], cwd=home, env=environment, text=True, **options
    )


def test_every_file_of_the_package_ships(home):
    installed = next((home / "venv").rglob("site-packages")) / "arena"
    for folder, place in (("arena", ""), ("data", "data"), ("training", "training")):
        files = [path.relative_to(ROOT / folder) for path in (ROOT / folder).rglob("*") if path.is_file()]
        assert [
            file for file in files if file.suffix != ".pyc" and not (installed / place / file).exists()
        ] == []


def test_networks_play_without_pytorch_and_nothing_is_written_into_the_package(home):
    before = set((home / "venv").rglob("*"))
    assert not any(path.name == "torch" and path.parent.name == "site-packages" for path in before)
    output, _ = arena(
        home, "match", "mlp", "tree", "--games", "2", "--json", stdout=subprocess.PIPE
    ).communicate()
    assert json.loads(output)["games"] == 2
    assert set((home / "venv").rglob("*")) == before


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("train selfplay", "train"),
        ("train mlp s.jsonl --out w", "train"),
        ("train imitate mlp --out w", "train"),
        ("match random random --cluster tcp://127.0.0.1:1", "cluster"),
    ],
)
def test_a_command_that_needs_an_extra_names_it(home, command, extra):
    _, errors = arena(home, *command.split(), stderr=subprocess.PIPE).communicate()
    assert f'".[{extra}]"' in errors and "Traceback" not in errors


def test_the_game_is_served(home):
    port, page = free_port(), ""
    server = arena(home, "serve", "--port", str(port))
    try:
        while not page and server.poll() is None:
            time.sleep(0.5)
            with contextlib.suppress(OSError):
                urllib.request.urlopen(f"http://127.0.0.1:{port}/healthz").close()
                page = urllib.request.urlopen(f"http://127.0.0.1:{port}/").read().decode()
    finally:
        server.terminate()
        server.wait()
    assert "<title>" in page

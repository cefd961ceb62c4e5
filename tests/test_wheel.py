"""The wheel, installed outside the checkout with none of the extras."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
import venv
from pathlib import Path

import pytest

from tests.server.harness import free_port

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("wheel")
    shutil.copytree(
        ROOT,
        home / "source",
        ignore=shutil.ignore_patterns(".*", "*.egg-info", "node_modules", "build", "runs"),
    )
    venv.create(home / "venv")
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", home, home / "source"], check=True)
    python = program(home, "python")
    subprocess.run([*pip, "--python", python, "install", *home.glob("*.whl")], check=True)
    return home


def program(home, name):
    return shutil.which(name, path=home / "venv" / ("Scripts" if os.name == "nt" else "bin"))


def arena(home, *words, **options):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(home / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen([program(home, "arena"), *words], cwd=home, env=environment, text=True, **options)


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

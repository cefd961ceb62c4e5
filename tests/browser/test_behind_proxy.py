"""The game under a path of another site, with nginx set up as docs/hosting.md has it."""

import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.server.harness import free_port

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[2] / "docs" / "hosting.md"


@pytest.fixture
def address(site, tmp_path):
    program, port = shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), free_port()
    if program is None:
        pytest.skip("nginx is not installed")
    [location] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.S)
    spools = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; error_log log; events {{}} http {{ access_log off; {spools}"
        f"server {{ listen 127.0.0.1:{port}; {location.replace(':8000', f':{site.port}')} }} }}"
    )
    with subprocess.Popen([program, "-p", tmp_path, "-e", "log", "-c", "nginx.conf"]) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}/arena"
        finally:
            process.kill()


def test_the_page_plays_replays_and_invites_under_the_path(address, visit, expect):
    ann = visit(address)
    ann.press("Play a friend")
    link = ann.page.locator("dialog input")
    expect(link).to_have_value(re.compile(f"^{address}/#/join/"))
    bob = visit(link.input_value())
    bob.press("Accept")
    ann.resign()
    ann.follow("Replay")
    ann.page.wait_for_selector("text=Copy link")
    assert ann.page.evaluate("Object.keys(localStorage).filter((key) => key.endsWith('token'))") == [
        "arena.v1.arena/token"
    ]


def test_arena_connect_keeps_the_path(address, tmp_path):
    command = [sys.executable, "-m", "arena", "connect", "greedy", "--url", address, "--against", "random"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")

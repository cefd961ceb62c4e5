"""What a browser shows while the server still compiles."""

import queue
import urllib.error
import urllib.request

import pytest

from arena.server import waiting
from tests.browser import rig


def test_a_quick_start_shows_no_page():
    shown = []
    with waiting.waiting_page("127.0.0.1", 0, shown.append):
        pass
    assert not shown


@pytest.mark.slow
def test_a_page_says_what_is_happening_and_gives_way_to_the_lobby(browser, expect, tmp_path, monkeypatch):
    monkeypatch.setattr(waiting, "PATIENCE_SECONDS", 0)
    ports, page = queue.Queue(), browser.new_page()
    with waiting.waiting_page("127.0.0.1", 0, ports.put):
        port = ports.get(timeout=rig.PATIENCE)
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.get_by_role("status")).to_contain_text("compiling its rules")
        with pytest.raises(urllib.error.HTTPError, match="503"):
            urllib.request.urlopen(f"http://127.0.0.1:{port}/healthz")
    site = rig.Site(tmp_path, "serve")
    try:
        site.start(port)
        expect(page.get_by_role("heading", name="Three against three")).to_be_visible()
    finally:
        page.close()
        site.stop()

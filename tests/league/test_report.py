import math
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from arena.league.replay import Replay
from arena.league.report import Estimate, interval_chart, line_chart, page, section, table


def test_text_is_escaped_wherever_it_goes():
    evil = '<img src="x">'
    charts = (
        interval_chart({evil: Estimate(0.5, 0.4, 0.6)}),
        line_chart({evil: [(0, 1)], "b": [(1, 2)]}, evil, evil),
    )
    assert "<img" not in page(evil, section(evil, evil, table([evil], [[evil]]), *charts))


def test_a_dot_stands_in_proportion_along_its_bar():
    chart = ET.fromstring(interval_chart({"a": Estimate(0.25, 0.2, 0.4)}))
    bar, dot = chart.find("g/line").attrib, float(chart.find("g/circle").get("cx"))
    assert (dot - float(bar["x1"])) / (float(bar["x2"]) - float(bar["x1"])) == pytest.approx(0.25, abs=0.001)


def test_a_flat_line_with_a_gap_is_drawn():
    chart = ET.fromstring(line_chart({"loss": [(0, 2.0), (1, math.nan), (2, 2.0)]}))
    assert len(chart.find("g/polyline").get("points").split()) == 2


@pytest.mark.slow
def test_the_report_plays_a_replay_in_a_browser_and_loads_nothing(run):
    browsers = pytest.importorskip("playwright.sync_api")
    run("tournament", "greedy", "tree", "--games", 2, "--seed", 1, "--out", "out", "--replays")
    endings = {str(Replay.load(file).outcome) for file in Path("out/replays").iterdir()}
    with browsers.sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests, errors = [], []
        tab.on("request", lambda request: requests.append(request.url))
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(address := Path("out/report.html").absolute().as_uri())
        assert tab.locator("#board .unit").count() == 6
        assert tab.locator("#board .walls").get_attribute("d").count("M") == 10
        tab.press("#turn", "End")
        assert tab.inner_text("#log").splitlines()[-1] in endings
    assert (requests, errors) == ([address], [])


@pytest.mark.slow
def test_two_replays_in_one_notebook_each_play_and_keep_names_as_text(run):
    browsers = pytest.importorskip("playwright.sync_api")
    run("match", "greedy", "tree", "--games", 2, "--seed", 1, "--replays", "games")
    first, second = (Replay.load(file) for file in sorted(Path("games").iterdir()))
    first.players = ('"><b id="injected">', "</script>")
    with browsers.sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_content(first._repr_html_() + second._repr_html_())
        _, one, other = tab.frames
        one.press("#turn", "End")
        assert one.inner_text("#log").splitlines()[-1] == str(first.outcome)
        assert other.inner_text("#log") == "The battle begins."
        assert one.locator("#injected").count() == tab.locator("#injected").count() == 0
        end = first.battle(len(first.actions)).units
        places = [piece.get_attribute("transform") for piece in one.locator("#board .unit").all()]
        assert places == ["translate({} {})".format(*unit.at) for unit in end]

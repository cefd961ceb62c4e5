"""The features in headless Chromium, from the click to the result on the page. Memory is the server's."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.interfaces.inputs import Inputs
from benchmarks.interfaces.sites import idle_site
from benchmarks.interfaces.stopwatch import Reading, timed
from tests.browser import rig

Work = Callable[[], object]


def play(given: Inputs, player: rig.Visitor) -> Work:
    def work() -> None:
        player.play_bot("random")
        for battle in range(given.size("play")):
            if battle:
                player.press("Rematch")
                player.page.wait_for_selector(rig.MY_TURN)
            player.fight()

    return work


def teams(given: Inputs, player: rig.Visitor) -> Work:
    player.follow("Teams")

    def work() -> None:
        for number, file in enumerate(given.teams):
            player.page.set_input_files("input[type=file]", file)
            player.page.wait_for_function(
                "name => document.querySelector('.toolbar input').value === name", arg=f"Team {number}"
            )

    return work


def records(given: Inputs, player: rig.Visitor) -> Work:
    player.page.evaluate(
        "token => localStorage.setItem('arena.v1.token', token)", json.dumps(given.database[1])
    )
    return lambda: (player.page.reload(), *map(player.page.wait_for_selector, (".outcome", "tbody tr")))


def replay(given: Inputs, player: rig.Visitor) -> Work:
    player.follow("Watch")
    player.page.wait_for_selector(".corner")
    return lambda: (
        player.page.set_input_files("input[type=file]", given.replay),
        player.page.wait_for_selector(".scrubber"),
    )


def review(given: Inputs, player: rig.Visitor) -> Work:
    replay(given, player)()
    return lambda: (player.press("Review"), player.page.wait_for_selector(".graph"))


def explain(given: Inputs, player: rig.Visitor) -> Work:
    replay(given, player)()
    player.press("End")
    player.press("Previous action")
    return lambda: (player.press("AI's mind"), player.page.wait_for_selector(".verdict"))


def abilities(_: Inputs, player: rig.Visitor) -> Work:
    return lambda: (player.follow("Abilities"), player.page.wait_for_selector(".card"))


def label(given: Inputs, browser: Any) -> Reading:
    site = rig.Site(given.fresh(), "label", given.copy(given.labels), "--no-open", "--seed", given.seed)

    def work() -> None:
        site.wait_until_ready()
        labeller = rig.Visitor(browser, site.url)
        for key in "a" * 10 + "u":
            with labeller.acting():
                labeller.page.keyboard.press(key)

    site.launch()
    try:
        return timed(work, site.process.pid)
    finally:
        site.stop()


def _visit(
    given: Inputs, browser: Any, site: rig.Site, case: Callable[[Inputs, rig.Visitor], Work]
) -> Reading:
    player = rig.Visitor(browser, site.url)
    player.page.wait_for_selector(".level")
    reading = timed(case(given, player), site.process.pid)
    player.context.close()
    return reading


def measure(given: Inputs, features: list[str]) -> Iterator[tuple[str, Reading]]:
    with rig.chromium() as browser:
        with idle_site(given) as site:
            if "start" in features:
                yield (
                    "start",
                    timed(
                        lambda: rig.Visitor(browser, site.url).page.wait_for_selector(".level"),
                        site.process.pid,
                    ),
                )
            for case in (play, teams, records, replay, review, explain):
                if case.__name__ in features:
                    yield case.__name__, _visit(given, browser, site, case)
        if "abilities" in features:
            with idle_site(given, "--rules", given.mod) as site:
                yield "abilities", _visit(given, browser, site, abilities)
        if "label" in features:
            yield "label", label(given, browser)

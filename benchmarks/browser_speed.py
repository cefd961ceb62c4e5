"""The browser game's first load, and the time from a click to the updated board, on loopback.

python -m benchmarks.browser_speed [CLICKS]
"""

import statistics
import sys
import tempfile
from pathlib import Path

from tests.browser import rig

# From the click's own time stamp to the first task after the frame that shows the new position.
STOPWATCH = """() => {
  window.lap = new Promise((done) => {
    const stage = document.querySelector(".stage");
    addEventListener("click", ({ timeStamp }) => {
      new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
      }).observe(stage, { attributeFilter: ["data-step"] });
    }, { once: true, capture: true });
  });
}"""
LOADED = """() => [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
  .map((entry) => entry.transferSize)"""


def click_times(player: rig.Visitor, clicks: int) -> list[float]:
    """Walks where there is one, otherwise the end of the turn."""
    page, times = player.page, []
    while len(times) < clicks:
        if not player.my_turn():
            player.press("Rematch")
            page.wait_for_selector(rig.MY_TURN)
        spot = player.middle("[data-walk]" if page.locator("[data-walk]").count() else rig.MY_TURN)
        page.mouse.move(*spot)
        page.wait_for_timeout(200)
        page.evaluate(STOPWATCH)
        page.mouse.click(*spot)
        times.append(page.evaluate("window.lap"))
    return times


def main(clicks: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        rig.serving(Path(folder)) as site,
        rig.chromium() as browser,
    ):
        player = rig.Visitor(browser, site.url, speed="normal")
        player.play_bot("random")
        sizes = player.page.evaluate(LOADED)
        print(f"first load, lobby and battle: {sum(sizes) / 1000:.0f} KB in {len(sizes)} requests")
        times = click_times(player, clicks)
    median, slow = statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(
        f"click to updated board, {len(times)} clicks: median {median:.0f} ms, 95th percentile {slow:.0f} ms"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)

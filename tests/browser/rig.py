"""A server and a Chromium on loopback, and a player who uses the page as a person would."""

import copy
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

# Generous, since a test only waits this long when it is about to fail, or while an AI compiles.
PATIENCE = 240
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FLAGS = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SMALL_PHONE = PHONE | {"viewport": {"width": 360, "height": 640}}
SIDEWAYS = PHONE | {"viewport": {"width": 844, "height": 390}}
SAME_LUCK = Path(__file__).with_name("same_luck")
MY_TURN = ".end-turn[aria-disabled=false]"


class Site:
    """An `arena` command that prints an address and serves it until Ctrl-C."""

    def __init__(self, folder, *words):
        self.folder, self.words, self.log = folder, [*map(str, words)], folder / "site.log"

    def start(self, port=0):
        self.launch(port)
        self.wait_until_ready()

    def launch(self, port=0):
        command = [sys.executable, "-m", "arena", *self.words, "--port", str(port)]
        paths = os.pathsep.join(filter(None, [str(SAME_LUCK), os.environ.get("PYTHONPATH")]))
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=os.environ | {"PYTHONPATH": paths}, stdout=log, stderr=log
            )

    def wait_until_ready(self):
        deadline = time.monotonic() + 2 * PATIENCE
        while not (found := re.search(r"(http://127\.0\.0\.1:(\d+)\S*) ", self.log.read_text())):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.02)
        self.url, self.port = found[1], found[2]

    def stop(self):
        self.process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
        return self.log.read_text()


@contextmanager
def running(folder, *words):
    site = Site(folder, *words)
    try:
        site.start()
        yield site
    finally:
        output = site.stop()
    assert "Traceback" not in output, output


def serving(folder):
    return running(folder, "serve", "--turn-seconds", 1000, "--bot-after", 1000, "--bot-seconds", PATIENCE)


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 250)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser
        browser.close()


class Visitor:
    def __init__(self, browser, url, device=DESKTOP, speed="instant", flaky=False, **options):
        """A `flaky` network makes the browser itself log failed requests, which are then no fault of the page's."""
        self.context = browser.new_context(**device, **options)
        self.context.add_init_script(
            f"localStorage.setItem('arena.v1.speed', {json.dumps(json.dumps(speed))})"
        )
        self.errors, self.elsewhere, self.flaky = [], [], flaky
        self.home = "/".join(url.split("/")[:3])
        self._open(url)

    def _open(self, url):
        self.page = page = self.context.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.home in request.url or self.elsewhere.append(request.url))
        page.goto(url)

    def another_tab(self):
        tab = copy.copy(self)
        tab._open(self.home)
        return tab

    def faults(self):
        errors = [
            one for one in self.errors if not (self.flaky and re.search("WebSocket|net::ERR|40[04]|503", one))
        ]
        return errors + self.elsewhere

    def blackout(self, relay, expect):
        relay.cut()
        expect(self.page.locator(".trouble")).to_be_visible()
        relay.restore()
        expect(self.page.locator(".trouble")).to_be_hidden()

    def log_in(self, name, password):
        form = self.page.get_by_role("form", name="Log in")
        form.get_by_label("Name").fill(name)
        form.get_by_label("Password").fill(password)
        self.press("Log in")

    def press(self, name, **options):
        self.page.get_by_role("button", name=name, **options).last.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).last.click()

    def play_bot(self, agent):
        self.press("Pick an AI")
        self.page.locator("dialog select").first.select_option(f"agent:{agent}")
        self.press("Fight")
        assert self.my_turn()

    def call(self, event, data=None):
        """Over the page's own socket, to set up what would take many clicks."""
        script = "([event, data]) => import('/web/js/net.js').then((net) => net.call(event, data))"
        return self.page.evaluate(script, [event, data or {}])

    def send(self, event, data):
        self.page.wait_for_selector(".level")
        return self.call(event, data)

    def wait_until_able_to_walk(self):
        while self.my_turn() and not self.page.locator("[data-walk]").count():
            self.end_turn()

    def my_turn(self):
        """Wait for it. False if the match ends first."""
        self.page.wait_for_selector(f"{MY_TURN}, dialog.result")
        return not self.page.locator("dialog.result").count()

    @contextmanager
    def acting(self):
        """Whatever is done inside makes the match move on."""
        before = self.page.get_attribute(".stage", "data-step")
        yield
        self.page.wait_for_selector(f'.stage:not([data-step="{before}"])')

    def middle(self, selector):
        box = self.page.locator(selector).last.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def end_turn(self):
        with self.acting():
            self.page.click(MY_TURN)

    def aim_at_an_enemy(self):
        """Pick an ability that can reach one, and return the button that would use it."""
        for slot in self.page.locator(".slot.ready, .slot.far").all():
            slot.dispatch_event("click", {"detail": 1})
            aims = self.page.locator(".aim:not(.refused):has(.foe)", has_text=re.compile(r"\d damage"))
            if aims.count():
                return aims.first
        self.page.keyboard.press("Escape")
        return None

    def fight(self):
        """Attack whenever that is possible, to the end of the match."""
        while self.my_turn():
            aim = self.aim_at_an_enemy()
            with self.acting():
                (aim or self.page.locator(MY_TURN)).dispatch_event("click")

    def resign(self):
        self.press("Resign")
        self.page.click("dialog button.danger")
        self.page.wait_for_selector("dialog.result")
